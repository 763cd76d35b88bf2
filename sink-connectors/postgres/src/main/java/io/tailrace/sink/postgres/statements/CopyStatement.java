package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;

/** Inserts rows with COPY, which takes about half the server's time that an upsert does. */
final class CopyStatement {
    /** The server works on one piece while the next is encoded. */
    private static final int PIECE_CHARS = 16 << 10;

    private CopyStatement() {}

    /**
     * @param into the table and its columns: one for each cell, and then the version
     * @throws RejectedRowException as the encoder does, after which the transaction must be rolled back
     */
    static void rows(SqlSession session, String into, Collection<SinkEvent> events, RowEncoder encoder)
            throws SQLException {
        CopyIn copy = session.copyIn("COPY " + into + " FROM STDIN");
        try {
            StringBuilder piece = new StringBuilder();
            for (SinkEvent event : events) {
                for (String cell : encoder.cells(event, event.after())) {
                    piece.append(escape(cell)).append('\t');
                }
                piece.append(event.version()).append('\n');
                if (piece.length() >= PIECE_CHARS) {
                    send(copy, piece);
                }
            }
            send(copy, piece);
        } catch (RuntimeException e) {
            // Until the COPY has ended, anything else on the connection would wait for ever.
            copy.endCopy();
            throw e;
        }
        copy.endCopy();
    }

    private static void send(CopyIn copy, StringBuilder piece) throws SQLException {
        byte[] bytes = piece.toString().getBytes(StandardCharsets.UTF_8);
        copy.writeToCopy(bytes, 0, bytes.length);
        piece.setLength(0);
    }

    private static String escape(@Nullable String cell) {
        return cell == null
                ? "\\N"
                : cell.replace("\\", "\\\\")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r");
    }
}
