package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;

/** One real Postgres for all tests, which stops with the JVM, and a keyspace for each test. */
abstract class PostgresTestBase {
    static final EmbeddedPostgres POSTGRES = start();

    private static final AtomicInteger KEYSPACES = new AtomicInteger();

    final String keyspace = "ks" + KEYSPACES.incrementAndGet();
    final String table = keyspace + ".t";

    private final List<Sink> sinks = new ArrayList<>();

    @AfterEach
    void stopSinks() {
        sinks.forEach(Sink::close);
    }

    Events events() {
        return new Events(keyspace, "t");
    }

    /** A task that fails on a row which it cannot write. */
    Sink sink(String... overrides) {
        sinks.add(new Sink(new PostgresSinkTask(), settings(overrides), false));
        return sinks.get(sinks.size() - 1);
    }

    Sink sinkWithDeadLetters(String... overrides) {
        sinks.add(new Sink(new PostgresSinkTask(), settings(overrides), true));
        return sinks.get(sinks.size() - 1);
    }

    static List<SinkEvent> read(SinkRecord... records) {
        return Stream.of(records).map(new SinkEventReader()::read).toList();
    }

    /** With a writer of its own, which must take every row. */
    static void write(Map<String, String> settings, SinkRecord... records) {
        assertThat(refusals(settings, records)).isEmpty();
    }

    static List<String> refusals(Map<String, String> settings, SinkRecord... records) {
        List<SinkEvent> events = read(records);
        List<String> reasons = new ArrayList<>();
        try (PostgresWriter writer = new PostgresWriter(new PostgresSettings(settings))) {
            writer.write(events, (event, reason) -> reasons.add(reason));
        }
        return reasons;
    }

    static String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + POSTGRES.getPort() + "/" + database;
    }

    static Map<String, String> settings(String... overrides) {
        Map<String, String> settings =
                new HashMap<>(Map.of("connection.url", url("postgres"), "connection.user", "postgres"));
        for (int i = 0; i < overrides.length; i += 2) {
            settings.put(overrides[i], overrides[i + 1]);
        }
        return settings;
    }

    List<String> rows(String columns) {
        return sql("SELECT " + columns + " FROM " + table + " ORDER BY 1");
    }

    List<String> columns() {
        return sql("SELECT attname, format_type(atttypid, NULL) FROM pg_attribute WHERE attrelid = '" + table
                + "'::regclass AND attnum > 0 AND NOT attisdropped AND attname <> '__row_version' ORDER BY 1");
    }

    /** Each row as its values joined by "|". */
    static List<String> sql(String sql) {
        return sql("postgres", sql);
    }

    static List<String> sql(String database, String sql) {
        return sql(POSTGRES.getDatabase("postgres", database), sql);
    }

    static List<String> sql(DataSource database, String sql) {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("SET timezone = 'UTC'; SET intervalstyle = 'iso_8601'");
            List<String> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(result.getString(i));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    private static EmbeddedPostgres start() {
        try {
            return EmbeddedPostgres.builder()
                    // The one style in which a sign on an interval's first part changes the others.
                    .setServerConfig("intervalstyle", "sql_standard")
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
