package io.tailrace.sink.postgres.jdbc;

import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLState;

/**
 * The run of the server that a connection first reached. A pooler keeps its clients' connections open through a restart or a
 * failover, so nothing else would tell a task that its last writes may be gone.
 */
record ServerRun(String id) {
    /** An expression whose text depends on no setting. */
    static final String ID = "extract(epoch FROM pg_postmaster_start_time())::text";

    /** Behind a pooler, it also stops the driver from naming its statements, which would stay in one of many sessions. */
    static ServerRun behind(Connection connection, PostgresSettings settings) throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT pg_backend_pid(), " + ID)) {
            row.next();
            // A pooler makes up the process id that it gives at login, because it must route cancellations itself.
            if (row.getInt(1) != driver.getBackendPID() && !settings.setsPrepareThreshold()) {
                driver.setPrepareThreshold(0);
            }
            return new ServerRun(row.getString(2));
        }
    }

    /** Fails as a broken connection does, unless the run is still this one. */
    void require(String present) throws SQLException {
        if (!id.equals(present)) {
            throw new SQLException("The server has restarted or failed over", PSQLState.CONNECTION_FAILURE.getState());
        }
    }
}
