package io.tailrace.sink.postgres;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.settings.UrlLogin;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.postgres.healing.StateTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;

/** Writes row topics to Postgres tables, which it creates and evolves unless the user has made them. */
public final class PostgresSinkConnector extends RowSinkConnector {
    /** The first with UNIQUE NULLS NOT DISTINCT. */
    private static final int OLDEST_POSTGRES = 15;

    private static final String OWN_TABLE =
            "Make the table with the columns that you want, and set " + PostgresSettings.ADD_COLUMNS + " to false.";

    /** The settings of other JDBC sinks for which this one has an answer of its own. */
    private static final Map<String, String> FOREIGN = Map.of(
            "collection.name.format", "Use " + PostgresSettings.TABLE_NAME + ".",
            "fields.whitelist", OWN_TABLE,
            "field.include.list", OWN_TABLE,
            "field.exclude.list", OWN_TABLE,
            "auto.evolve", "Use " + PostgresSettings.ADD_COLUMNS + ".",
            "schema.evolution", "Use " + PostgresSettings.ADD_COLUMNS + ".",
            "delete.enabled", "Set " + PostgresSettings.MODE + " to soft-delete to keep deleted rows.",
            "insert.mode", "Set " + PostgresSettings.MODE + " to history to keep every version.");

    @Override
    public ConfigDef config() {
        return PostgresSettings.definition();
    }

    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        PostgresSettings settings = new PostgresSettings(proposed);
        FOREIGN.forEach((name, remedy) -> {
            if (proposed.containsKey(name)) {
                validation.add(name, "Remove " + name + ", which this sink does not have. " + remedy);
            }
        });
        try {
            var unused = settings.tableNames();
        } catch (ConfigException e) {
            validation.add(PostgresSettings.TABLE_NAME, String.valueOf(e.getMessage()));
        }
        if (settings.dropsColumns() && settings.mode() == TableMode.HISTORY) {
            validation.add(
                    PostgresSettings.DROP_COLUMNS,
                    "Remove " + PostgresSettings.DROP_COLUMNS
                            + ", since a history keeps the values of a dropped column.");
        }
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

    @Override
    public Optional<String> whyNotComparable(Map<String, String> settings) {
        return SinkSettings.hasMode(settings, TableMode.HISTORY.name())
                ? Optional.of("in the mode history it keeps every version of a row, and the source only the last")
                : Optional.empty();
    }

    @Override
    public List<String> types() {
        return List.of("postgres", "postgresql");
    }

    @Override
    public Map<String, String> connection(String url) {
        UrlLogin login = UrlLogin.of(url);
        String address = login.address()
                .replaceFirst("^(?i)(jdbc:)?postgres(ql)?://", "jdbc:postgresql://")
                .replaceFirst("^(jdbc:postgresql://[^/?]*)(?=\\?|$)", "$1/");
        return login.at(address).settings(PostgresSettings.URL, PostgresSettings.USER, PostgresSettings.PASSWORD);
    }

    @Override
    public Optional<Map.Entry<String, String>> target(String table, String target) {
        return Optional.of(Map.entry(
                PostgresSettings.TABLE_NAME + "." + table, target.contains(".") ? target : "${keyspace}." + target));
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new PostgresReader(settings);
    }
}
