package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Events;
import io.tailrace.support.process.Folders;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real primary and its streaming standby, which is promoted while it lacks writes that the sink has committed. */
@Tag("long")
class FailoverIT {
    private static final String COUNTS = "SELECT v, count(*) FROM shop.t GROUP BY v ORDER BY v";

    private final Broker broker = new Broker();
    private final Events events = new Events("shop", "t").key("k", "int").column("v", "text");
    private long version = 1_800_000_000_000_000L;
    private EmbeddedPostgres primary;
    private EmbeddedPostgres standby;

    @TempDir
    Path folder;

    @BeforeEach
    void startServers() throws IOException {
        start("primary", 0).close();
        Path copy = folder.resolve("standby");
        Folders.copy(folder.resolve("primary"), copy);
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwx------"));
        primary = start("primary", 0);
        Files.createFile(copy.resolve("standby.signal"));
        Files.writeString(
                copy.resolve("postgresql.auto.conf"),
                "primary_conninfo = 'host=127.0.0.1 user=postgres port=" + primary.getPort() + "'\n");
        standby = start("standby", 0);
        broker.create("cdc-rows.shop.t", 3);
        broker.publishWatermarks();
    }

    @AfterEach
    void stopServers() throws IOException {
        primary.close();
        standby.close();
    }

    @Test
    void theSinkFindsThePrimaryAmongItsHostsAndWritesAgainWhatTheStandbyLacks() throws IOException {
        Map<String, String> settings = settings(
                "jdbc:postgresql://127.0.0.1:" + standby.getPort() + ",127.0.0.1:" + primary.getPort() + "/postgres");
        try (Connector sink = new Connector(broker, PostgresSinkTask::new, settings)) {
            leaveTheStandbyBehind(sink);
            sink.settle();

            primary.close();
            sink.runFor(Duration.ofSeconds(5));
            sql(standby, "SELECT pg_promote()");

            assertHeals(sink, settings);
        }
    }

    /** No connection of the sink's breaks, and its positions are as it left them, since it has not saved the last. */
    @Test
    void aFailoverThatAPoolerHidesIsNoticed() throws IOException {
        try (PgBouncer pooler = new PgBouncer(folder, primary.getPort());
                Connector sink = new Connector(broker, PostgresSinkTask::new, settings(pooler.url()))) {
            leaveTheStandbyBehind(sink);

            primary.close();
            sql(standby, "SELECT pg_promote()");
            standby.close();
            standby = start("standby", primary.getPort());

            assertHeals(sink, settings(pooler.url()));
        }
    }

    private void leaveTheStandbyBehind(Connector sink) {
        IntStream.range(0, 90).forEach(k -> broker.append(events.upsert(version++, k, "first")));
        sink.settle();
        sink.runFor(Duration.ofSeconds(10));
        // The next check of the target is now seconds away.
        String records = sql(
                        primary,
                        "SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND relname LIKE '%\\_state\\_%'"
                                + " AND relnamespace = 'tailrace'::regnamespace")
                .get(0);
        String positions = "SELECT value FROM " + records + " WHERE key NOT LIKE 'watermarks:%' ORDER BY key";
        List<String> saved = sql(primary, positions);
        broker.append(events.upsert(version++, 0, "first"));
        sink.runUntil(() -> assertThat(sql(primary, positions)).isNotEqualTo(saved));
        String end = sql(primary, "SELECT pg_current_wal_flush_lsn()").get(0);
        await().until(() -> sql(standby, "SELECT 1 WHERE pg_last_wal_replay_lsn() >= '" + end + "'")
                        .size()
                == 1);
        sql(standby, "ALTER SYSTEM SET primary_conninfo = ''");
        sql(standby, "SELECT pg_reload_conf()");
        await().until(() -> sql(standby, "SELECT 1 FROM pg_stat_wal_receiver").isEmpty());

        IntStream.range(0, 30).forEach(k -> broker.append(events.upsert(version++, k, "second")));
        IntStream.range(30, 50).forEach(k -> broker.append(events.tombstone(version++, k)));
        sink.runUntil(() -> assertThat(sql(primary, COUNTS)).containsExactly("first|40", "second|30"));

        assertThat(sql(standby, COUNTS)).containsExactly("first|90");
        assertThat(sql(standby, positions)).isEqualTo(sql(primary, positions));
    }

    /** The first watermark after the failover must find every row. */
    private void assertHeals(Connector sink, Map<String, String> settings) {
        String passed = "SELECT 1 FROM tailrace.watermarks WHERE complete_until > to_timestamp(" + broker.millis()
                + " / 1000.0)";
        sink.runUntil(() -> assertThat(sql(standby, passed)).isNotEmpty());

        assertThat(sql(standby, COUNTS)).containsExactly("first|40", "second|30");
        try (PostgresReader reader = new PostgresReader(settings)) {
            assertThat(reader.compare(PostgresTestBase.read(events.upsert(version, 1, "second"))))
                    .containsExactly(RowComparison.at("[1]", List.of()));
        }
    }

    private static Map<String, String> settings(String url) {
        return PostgresTestBase.settings("name", "replica", "connection.url", url);
    }

    private static List<String> sql(EmbeddedPostgres server, String sql) {
        return PostgresTestBase.sql(server.getPostgresDatabase(), sql);
    }

    /** @param port 0 for any */
    private EmbeddedPostgres start(String name, int port) throws IOException {
        return EmbeddedPostgres.builder()
                .setDataDirectory(folder.resolve(name))
                .setCleanDataDirectory(false)
                .setServerConfig("synchronous_commit", "on")
                .setPort(port)
                .start();
    }
}
