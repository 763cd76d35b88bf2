package io.tailrace.sink.postgres;

import static io.tailrace.sink.postgres.PostgresTestBase.sql;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.HealingContract;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealingIT extends HealingContract {
    private static final Duration NOTICE = Duration.ofSeconds(30);

    private final String table = keyspace + ".t";

    @Override
    protected SinkTask newTask() {
        return new PostgresSinkTask();
    }

    @Override
    protected int port() {
        return PostgresTestBase.POSTGRES.getPort();
    }

    @Override
    protected Map<String, String> settings(int port) {
        return PostgresTestBase.settings("connection.url", "jdbc:postgresql://127.0.0.1:" + port + "/postgres");
    }

    @Override
    protected List<String> read() {
        return sql("SELECT 1 WHERE to_regclass('" + table + "') IS NOT NULL").isEmpty()
                ? List.of()
                : sql("SELECT to_jsonb(t) FROM " + table + " t WHERE p >= 0");
    }

    @Override
    protected void wipe() {
        sql("DROP TABLE " + table);
    }

    @Override
    protected AutoCloseable block() throws SQLException {
        Connection other = PostgresTestBase.POSTGRES.getPostgresDatabase().getConnection();
        try (Statement statement = other.createStatement()) {
            statement.execute("BEGIN; LOCK " + table);
        }
        return other;
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE @.t", "DROP SCHEMA @ CASCADE", "ALTER TABLE @.t DROP v"})
    void otherLossesAreMadeGoodWithNoWrite(String loss) throws Exception {
        sql(loss.replace("@", keyspace));

        sink.runFor(NOTICE);

        assertSettlesEqual();
    }

    @Test
    void aBackupThatIsRestoredIntoAUsersTableIsBroughtUpToDateAndTheirRowsStay() throws Exception {
        sql("CREATE TABLE " + table + "_backup AS SELECT * FROM " + table);
        upsert(1, "second");
        delete(2);
        assertSettlesEqual();

        sql(
                "DROP TABLE @; ALTER TABLE @_backup RENAME TO t; ALTER TABLE @ ADD PRIMARY KEY (p, c); INSERT INTO @ (p, c) VALUES (-1, 0)"
                        .replace("@", table));
        sink.runFor(NOTICE);

        assertSettlesEqual();
        assertThat(sql("SELECT p FROM " + table + " WHERE p < 0")).containsExactly("-1");
    }

    @Test
    void aTableThatIsMadeAgainWithAnotherKeyOutlastsTheReplayThatFollows() throws Exception {
        Events remade =
                new Events(keyspace, "t").key("p", Cql.type("bigint"), 5).column("v", Cql.type("text"), 5);
        broker.append(remade.upsert(1_700_000_000_000_000L, 1L, "new"));
        IntStream.range(0, 90).forEach(this::delete);

        sink.runFor(NOTICE);
        sink.settle();

        assertThat(sql("SELECT p, v FROM " + table)).containsExactly("1|new");
    }

    @Override
    protected String readWatermark() {
        return sql("SELECT 1 WHERE to_regclass('tailrace.watermarks') IS NOT NULL")
                        .isEmpty()
                ? null
                : sql(
                                "SELECT to_json(complete_until) #>> '{}' FROM tailrace.watermarks WHERE table_name = 't' AND keyspace_name = '"
                                        + keyspace + "'")
                        .stream()
                        .findAny()
                        .orElse(null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE @.t", "DROP TABLE @.t"})
    void theViewLosesAWatermarkBeforeTheSinkHasNoticedTheLoss(String loss) {
        sink.runUntil(() -> assertThat(sql(
                        "SELECT 1 FROM tailrace.watermarks_by_target WHERE complete_until IS NOT NULL AND target_schema = '"
                                + keyspace + "'"))
                .hasSize(1));

        sql(loss.replace("@", keyspace));

        assertThat(readWatermark()).isNull();
        upsert(1, "second");
        sink.runUntil(() -> assertThat(readWatermark()).isNotNull());
        assertThat(read()).hasSize(90);
    }

    @Test
    void theViewHasOneRowForATableThatTwoConnectorsCopyAndItIsTheSlowerOnes() {
        Connector history = start(
                Map.of("name", keyspace + "-history", "mode", "history", "table.name.format", keyspace + ".history"));
        history.settle();
        history.runFor(Duration.ofSeconds(4));
        history.close();
        long stoppedAt = broker.millis();

        sink.runFor(Duration.ofSeconds(10));

        assertThat(sql("SELECT count(*) FROM tailrace.watermarks WHERE keyspace_name = '" + keyspace + "'"))
                .containsExactly("1");
        assertThat(OffsetDateTime.parse(readWatermark()).toInstant().toEpochMilli())
                .isLessThanOrEqualTo(stoppedAt);
        sql("DROP TABLE " + keyspace + ".history");
        assertThat(OffsetDateTime.parse(readWatermark()).toInstant().toEpochMilli())
                .isGreaterThan(stoppedAt);
    }

    @Test
    void aRoleWithoutTheWatermarksSchemaWritesRowsAndStoresWatermarksOnceItIsGranted() throws Exception {
        sink.close();
        sql("CREATE DATABASE " + keyspace);
        sql("CREATE ROLE " + keyspace + " LOGIN");
        sql(keyspace, "CREATE SCHEMA " + keyspace + " AUTHORIZATION " + keyspace);
        sink = start(Map.of("connection.url", PostgresTestBase.url(keyspace), "connection.user", keyspace));

        sink.runFor(NOTICE);

        assertThat(sql(keyspace, "SELECT count(*) FROM " + table)).containsExactly("90");
        assertThat(sql(keyspace, "SELECT to_regnamespace('tailrace') IS NULL")).containsExactly("t");
        assertThat(sink.note(topic).blocked()).isEmpty();

        sql(keyspace, "CREATE SCHEMA tailrace; GRANT USAGE, CREATE ON SCHEMA tailrace TO " + keyspace);
        sink.runFor(NOTICE);

        assertThat(sql(keyspace, "SELECT table_name FROM tailrace.watermarks")).containsExactly("t");
    }
}
