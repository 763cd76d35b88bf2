package io.tailrace.sink.postgres.jdbc;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection that is made on first use, and what its failures mean for a task. */
public final class LazySession implements AutoCloseable {
    public interface Work<T> {
        T run(SqlSession session) throws SQLException;
    }

    private static final String LOCKERS = """
            SELECT DISTINCT pid FROM pg_locks JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = ? AND relname IN (?, ?) AND granted AND pid <> pg_backend_pid()
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1 LIMIT 5
            """;

    private final PostgresSettings settings;

    private @Nullable SqlSession session;

    public LazySession(PostgresSettings settings) {
        this.settings = settings;
    }

    /**
     * Leaves no transaction open. Throws {@link TargetUnavailableException}, or {@link TableBlockedException}.
     *
     * @param table null if the work concerns all tables
     */
    public <T> T run(@Nullable TargetTable table, Work<T> work) {
        SqlSession open = get();
        try {
            try {
                return work.run(open);
            } catch (SQLException e) {
                SqlFailure failure = new SqlFailure(e);
                if (table == null || failure.isAboutTheServer()) {
                    throw e;
                }
                open.rollback();
                throw new TableBlockedException(
                        failure.aboutATable(table, failure.isLock() ? lockers(open, table) : List.of()));
            } finally {
                open.abandon();
            }
        } catch (SQLException e) {
            close();
            throw new TargetUnavailableException(
                    "Cannot write " + (table == null ? "the sink's records" : table.source()) + " to "
                            + settings.address() + " (" + new SqlFailure(e) + ").");
        }
    }

    private static List<String> lockers(SqlSession open, TargetTable table) throws SQLException {
        return open.column(LOCKERS, table.schema(), table.table(), SqlNames.storage(table.table()));
    }

    /** No failure is final: a password may be in rotation, and a missing database on its way back from a backup. */
    public SqlSession get() {
        if (session == null) {
            try {
                session = new SqlSession(settings);
            } catch (SQLException e) {
                throw new TargetUnavailableException(new SqlFailure(e).whileConnecting(settings.address()));
            }
        }
        return session;
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
