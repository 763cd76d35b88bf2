package io.tailrace.sink.postgres.jdbc;

import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, always in a transaction. It keeps no state between them, so a pooler may stand in between. */
public final class SqlSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SqlSession.class);

    /**
     * The timeouts keep a waiting ALTER TABLE, or a frozen task, from blocking others for long. Equal values get equal
     * text, whatever the server's settings. The planner settings
     * make every key a probe of an index: a plan that was cached while a table was small would go on scanning it.
     * Nothing is read during a COPY, so a trigger's notices would fill the socket and stop it.
     */
    private static final String TRANSACTION_SETTINGS = "SELECT set_config('lock_timeout', '1s', true),"
            + " set_config('TimeZone', 'UTC', true), set_config('bytea_output', 'hex', true),"
            + " set_config('extra_float_digits', '3', true),"
            + " set_config('idle_in_transaction_session_timeout', '60s', true), set_config('jit', 'off', true),"
            + " set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),"
            + " set_config('enable_mergejoin', 'off', true), set_config('client_min_messages', 'error', true)";

    /** Each statement must see what was committed while its transaction waited for the lock. */
    private static final String READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

    public interface Call<T> {
        T run() throws SQLException;
    }

    private final Connection connection;
    private final ServerRun server;

    public SqlSession(PostgresSettings settings) throws SQLException {
        connection = settings.connect();
        try {
            server = ServerRun.behind(connection, settings);
            connection.setAutoCommit(false);
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    /** Starts a transaction, and returns the role's name. */
    public String begin() throws SQLException {
        return start(READ_COMMITTED, "");
    }

    /** Starts a transaction by taking an advisory lock, which it holds to its end. Another task's batch is worth a longer wait. */
    public void lock(long id, boolean exclusive) throws SQLException {
        start(
                READ_COMMITTED + "; SET LOCAL lock_timeout = '5s'; SELECT pg_advisory_xact_lock"
                        + (exclusive ? "" : "_shared") + "(?)",
                "",
                id);
    }

    /** Starts a transaction that cannot write, for a reader that holds up nothing else while it waits. */
    public void beginReading() throws SQLException {
        start(READ_COMMITTED + ", READ ONLY", "; SET LOCAL lock_timeout = '10s'");
    }

    /** Starts a transaction that sees the database as it was at one moment. */
    public void beginSnapshot() throws SQLException {
        start("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", "");
    }

    /** Takes one round trip, with these statements around the settings. Returns the role's name. */
    private String start(String before, String after, Object... parameters) throws SQLException {
        List<String> row = rows(
                        before + "; " + TRANSACTION_SETTINGS + ", " + ServerRun.ID + ", current_user" + after,
                        parameters)
                .get(0);
        server.require(row.get(row.size() - 2));
        return row.get(row.size() - 1);
    }

    /** Runs DDL with no time limit, since it may have to index a large table. */
    public void define(String sql) throws SQLException {
        LOG.info("{}", sql);
        var unused = slowly(() -> {
            try (Statement statement = connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    public <T> T slowly(Call<T> call) throws SQLException {
        int timeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, 0);
        try {
            return call.run();
        } finally {
            if (!connection.isClosed()) {
                connection.setNetworkTimeout(Runnable::run, timeout);
            }
        }
    }

    /** Returns how many rows it changed. */
    public int update(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    public int majorVersion() throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    public CopyIn copyIn(String sql) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
    }

    /** @param from a query from its FROM on, without that word */
    public boolean hasRow(String from, Object... parameters) throws SQLException {
        return !rows("SELECT 1 FROM " + from + " LIMIT 1", parameters).isEmpty();
    }

    public List<String> column(String sql, Object... parameters) throws SQLException {
        return rows(sql, parameters).stream().map(row -> row.get(0)).toList();
    }

    /** Of several statements, those of the last query. */
    public List<List<String>> rows(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            List<List<String>> rows = List.of();
            for (boolean isQuery = statement.execute();
                    isQuery || statement.getUpdateCount() >= 0;
                    isQuery = statement.getMoreResults()) {
                if (isQuery) {
                    rows = rowsOf(statement.getResultSet());
                }
            }
            return rows;
        }
    }

    private static List<List<String>> rowsOf(ResultSet result) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
            }
            rows.add(row);
        }
        return rows;
    }

    public void commit() throws SQLException {
        connection.commit();
    }

    public void rollback() throws SQLException {
        connection.rollback();
    }

    /** Rolls back whatever is open. A connection that has broken says so when it is next used. */
    void abandon() {
        try {
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("Cannot roll back: {}", new SqlFailure(e));
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("The connection did not close cleanly: {}", new SqlFailure(e));
        }
    }

    private static void bind(PreparedStatement statement, Object... parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }
}
