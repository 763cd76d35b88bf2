package io.tailrace.sink.postgres;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.postgres.healing.StateTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.IneffectiveSettings;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.sql.SQLException;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** Writes row topics to Postgres tables, which it creates and evolves unless the user has made them. */
public final class PostgresSinkConnector extends RowSinkConnector {
    /** The first with UNIQUE NULLS NOT DISTINCT. */
    private static final int OLDEST_POSTGRES = 15;

    @Override
    public ConfigDef config() {
        return PostgresSettings.definition();
    }

    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        IneffectiveSettings.in(proposed).forEach(validation::add);
        tryToConnect(new PostgresSettings(proposed), validation);
    }

    private static void tryToConnect(PostgresSettings settings, SinkValidation validation) {
        try (SqlSession session = new SqlSession(settings)) {
            int major = session.majorVersion();
            if (major < OLDEST_POSTGRES) {
                validation.add(
                        PostgresSettings.URL,
                        settings.address() + " is Postgres " + major + ". Use " + OLDEST_POSTGRES + " or later.");
            } else if (!StateTable.canBeKept(session)) {
                validation.add(
                        PostgresSettings.USER, "The sink cannot keep its position: " + StateTable.NO_SCHEMA + ".");
            }
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            validation.add(
                    failure.isLogin() ? PostgresSettings.USER : PostgresSettings.URL,
                    failure.whileConnecting(settings.address()));
        }
    }

    @Override
    public Class<? extends Task> taskClass() {
        return PostgresSinkTask.class;
    }
}
