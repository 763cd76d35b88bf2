package io.tailrace.agent.decode;

import static java.util.stream.Collectors.joining;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Statements that use every part of the row encoding, in the keyspace ks. */
public final class EveryWrite {
    private EveryWrite() {}

    /** @param after2038 whether the node can store such an expiry */
    public static List<String> statements(boolean after2038) throws IOException {
        List<String> all = new ArrayList<>(Files.readAllLines(Path.of("src/test/resources/every-write.cql")));
        all.removeIf(line -> line.startsWith("--"));
        if (after2038) {
            all.add("INSERT INTO nested (k, c, l) VALUES (9, 9, [1]) USING TTL 630720000");
        }
        all.add("CREATE TABLE wide (k int, c int, " + each(0, 130, "v%d int", ", ")
                + ", PRIMARY KEY (k, c)) WITH cdc = true");
        // Rows with few, half, most and all of the update's columns, on both sides of the 64 that a bitmap holds.
        for (int columns : List.of(63, 64, 65, 130)) {
            all.add(Stream.of(1, columns / 2 - 1, columns / 2, columns - 1, columns)
                    .map(count -> "UPDATE wide SET " + each(columns - count, columns, "v%1$d = %1$d", ", ")
                            + " WHERE k = " + columns + " AND c = " + count + ";")
                    .collect(joining(" ", "BEGIN BATCH ", " APPLY BATCH")));
        }
        String keys = each(0, 34, "c%d", ", ");
        all.add("CREATE TABLE deep (k int, " + each(0, 34, "c%d text", ", ") + ", PRIMARY KEY (k, " + keys
                + ")) WITH cdc = true");
        all.add("INSERT INTO deep (k, " + keys + ") VALUES (1, " + each(0, 32, "'%d'", ", ") + ", '', 'x')");
        // Entries larger than the reader's window, and enough of them to close segments.
        IntStream.range(0, 8)
                .forEach(k -> all.add("INSERT INTO middle (k, v) VALUES (" + k + ", '" + "x".repeat(300_000) + "')"));
        all.add("INSERT INTO middle (k, v) VALUES (0, 'the last write')");
        return all;
    }

    /** Some of the statements write to columns that are dropped later. */
    public static Change withoutDropped(TableDefinition table, Change change) {
        return change instanceof Change.RowChange write
                ? new Change.RowChange(
                        write.key(),
                        write.clustering(),
                        table.withoutDropped(write.row()),
                        table.withoutDropped(write.statics()))
                : change;
    }

    private static String each(int from, int until, String format, String separator) {
        return IntStream.range(from, until).mapToObj(format::formatted).collect(joining(separator));
    }
}
