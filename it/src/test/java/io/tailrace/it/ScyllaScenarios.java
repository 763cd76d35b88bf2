package io.tailrace.it;

import static io.tailrace.it.scylla.RandomStatements.key;
import static io.tailrace.it.scylla.Statement.Assignment.set;
import static io.tailrace.it.scylla.Statement.Write.insert;
import static io.tailrace.it.scylla.Statement.Write.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.TokenRange;
import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.LogModel;
import io.tailrace.it.scylla.RandomStatements;
import io.tailrace.it.scylla.Statement;
import io.tailrace.it.scylla.Statement.Assignment;
import io.tailrace.it.scylla.Statement.Verb;
import io.tailrace.it.scylla.Tables;
import io.tailrace.it.scylla.Values;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.sandbox.layout.Endpoints;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The packaged connector in a real worker, up to Postgres. Each scenario goes on from the one before. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ScyllaScenarios {
    static final TableName VNODES = new TableName(Database.VNODES, "logged");
    static final TableName TABLETS = new TableName(Database.TABLETS, "logged");
    /** It has rows from before CDC. */
    static final TableName OLDER = new TableName(Database.VNODES, "older");

    static final String TABLES = "scylla.table.names";

    /** Behind the first reading, and well within the re-scan. */
    private static final Duration LATE = Duration.ofSeconds(2);

    final Map<TableName, LogModel> models = new HashMap<>();
    final Random random = new Random(Long.getLong("scylla.seed", 1));
    Database database;
    ScyllaPipeline pipeline;
    private Instant truncatedAt;

    abstract String prefix();

    abstract Database open();

    @BeforeAll
    void start(@TempDir Path scratch) throws Exception {
        pipeline = new ScyllaPipeline(prefix(), scratch);
        database = open();
        Stream.of(VNODES, TABLETS, OLDER)
                .forEach(name -> models.put(name, database.create(RandomStatements.table(name))));
        database.setCdc(models.get(VNODES).table(), Map.of("ttl", "0"));
        // The model's images are wrong on purpose.
        database.setCdc(
                models.get(TABLETS).withImages(key -> Map.of("v", -1)).table(),
                Map.of("preimage", "full", "postimage", "true"));
    }

    @AfterAll
    void stop() {
        if (pipeline != null) {
            pipeline.close();
        }
        if (database != null) {
            database.close();
        }
    }

    @Test
    @Order(10)
    void aTableWithoutAFullLogIsRefusedWithTheStatementThatFixesIt() {
        String fix = "ALTER TABLE \"scylla_vnodes\".\"older\" WITH cdc = {";
        assertThat(validate(TABLES, OLDER.toString()).get(TABLES)).contains("has no CDC", fix + "'enabled': 'true'}");
        database.setCdc(models.get(OLDER).table(), Map.of("delta", "keys", "ttl", "7200"));
        assertThat(validate(TABLES, OLDER.toString()).get(TABLES))
                .contains("keys without values", fix + "'delta': 'full', 'enabled': 'true'", "'ttl': '7200'");
        database.setCdc(models.get(OLDER).table(), null);
        assertThat(validate(TABLES, "scylla_vnodes.loged").get(TABLES)).contains("Did you mean scylla_vnodes.logged?");
        assertThat(validate("scylla.local.dc", "east").get("scylla.local.dc")).contains("datacenter1");
        assertThat(validate("topic.prefix", Endpoints.TOPIC_PREFIX).get("topic.prefix"))
                .contains("Choose another");
    }

    Map<String, String> validate(String name, String value) {
        Map<String, String> changes = new HashMap<>(database.settings());
        changes.put(TABLES, VNODES.toString());
        changes.put(name, value);
        return pipeline.validate(changes);
    }

    @Test
    @Order(20)
    void theLogAloneGivesEveryRowThroughLateWritesNewStreamsAndNewColumns() throws Exception {
        write(80, VNODES, TABLETS);
        Map<String, String> settings = new HashMap<>(database.settings());
        settings.putAll(Map.of(TABLES, VNODES + "," + TABLETS, "snapshot.mode", "never"));
        // As the first release required.
        settings.put("producer.override.max.request.size", "9000000");
        pipeline.register(settings);
        pipeline.awaitEqual(database, VNODES, TABLETS);

        database.switchStreams(VNODES);
        database.switchStreams(TABLETS);
        writeSomeLate(100, true, VNODES, TABLETS);
        database.alter(models.get(VNODES), RandomStatements.table(VNODES, "added set<int>", "brief int"));
        database.changeSchema("ALTER TYPE " + Database.TABLETS + "." + Tables.USER_TYPE + " ADD d int");
        database.run(models.get(TABLETS), insert(key(20, 0, 0), 0, set("u", Values.Fields.of(1, null, null, 4))));
        writeSomeLate(60, true, VNODES, TABLETS);
        database.alter(models.get(VNODES), RandomStatements.table(VNODES, "added set<int>"));
        pipeline.awaitEqual(database, VNODES, TABLETS);
        assertThat(pipeline.inPostgres(VNODES)).hasSizeGreaterThan(20);
        assertThat(List.of(generation(VNODES), generation(TABLETS)))
                .as("no resync was needed")
                .containsOnly(1L);
        assertThat(caughtUpTo())
                .as("late writes may still come")
                .isBetween(1L, System.currentTimeMillis() - ScyllaPipeline.RESCAN.toMillis());
    }

    @Test
    @Order(30)
    @Tag("long")
    void aSnapshotMergesWithTheLogWhileTheTasksAreSharedOutAnew() throws Exception {
        LogModel older = models.get(OLDER);
        write(150, OLDER);
        database.run(older, update(key(20, 0, 0), 0, set("v", 1)));
        database.run(older, insert(key(21, 0, 0), 0, set("v", 1), set("l", List.of(1, 2, 1, 3))));
        database.setCdc(older.table(), Map.of());
        pipeline.register(
                Map.of(TABLES, VNODES + "," + TABLETS + "," + OLDER, "snapshot.mode", "initial", "tasks.max", "3"));
        writeUntilSnapshotIsDone(OLDER, 1);

        // Only the row that an INSERT made outlives its cells, and the log names list keys that no SELECT showed.
        database.run(older, update(key(20, 0, 0), 0, set("v", null)));
        database.run(older, update(key(21, 0, 0), 0, set("v", null), Assignment.of("l", Verb.REMOVE, List.of(1))));
        write(40, VNODES, TABLETS, OLDER);
        pipeline.awaitEqual(database, VNODES, TABLETS, OLDER);
    }

    @Test
    @Order(32)
    @Tag("long")
    void aWaitCoversAWriteThatArrivesLate() throws Exception {
        database.run(models.get(TABLETS), insert(key(25, 0, 0), 0, set("v", 1)), LATE);
        Instant written = Instant.now();

        try (Run wait = pipeline.tailrace("wait", "--sink", "connect-" + prefix() + "_sink", TABLETS)) {
            wait.finish().assertStatus(0);
        }

        assertThat(has(TABLETS, 25)).isTrue();
        assertThat(pipeline.watermarkInPostgres(TABLETS)).isAfter(written);
    }

    @Test
    @Order(35)
    @Tag("long")
    void aTruncationStartsAResync() throws Exception {
        truncateOlder();
        database.run(models.get(OLDER), update(key(32, 0, 0), 0, set("l", List.of(1))));
        pipeline.awaitEqual(database, OLDER);
        assertThat(pipeline.inPostgres(OLDER)).hasSize(1);
    }

    private void truncateOlder() {
        truncatedAt = Instant.now();
        database.truncate(OLDER);
        IntStream.range(0, 40)
                .forEach(partition ->
                        models.get(OLDER).log(List.of(new Statement.Delete(key(partition))), Long.MAX_VALUE));
    }

    @Test
    @Order(40)
    @Tag("long")
    void aWriteThatIsOlderThanTheSnapshotStartsAResyncAndRowsExpire() throws Exception {
        long generation = generation(OLDER);
        database.run(
                models.get(OLDER), insert(key(30, 0, 0), 0, set("v", 1)), Duration.between(truncatedAt, Instant.now()));
        database.run(models.get(TABLETS), insert(key(31, 0, 0), 15, set("v", 1)));
        await().atMost(Stack.TIMEOUT).until(() -> has(TABLETS, 31));
        await().atMost(Stack.TIMEOUT).until(() -> generation(OLDER) > generation);
        writeSomeLate(40, false, OLDER);
        await().atMost(Stack.TIMEOUT).until(() -> !has(TABLETS, 31));
        pipeline.awaitEqual(database, TABLETS, OLDER);
        assertThat(has(OLDER, 30)).isTrue();
    }

    @Test
    @Order(50)
    @Tag("long")
    void aLateAppendIsNotLostBehindANewerOne() {
        LogModel older = models.get(OLDER);
        database.run(older, update(key(32, 0, 0), 0, Assignment.of("l", Verb.ADD, List.of(2))));
        pipeline.awaitEqual(database, OLDER);
        database.run(older, update(key(32, 0, 0), 0, Assignment.of("l", Verb.ADD, List.of(3))), LATE.multipliedBy(2));
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(60)
    @Tag("long")
    void aCheckpointOlderThanTheLogStartsAResync() {
        pipeline.stop();
        long generation = generation(OLDER);
        // This stands for a write whose log row has expired.
        database.run(models.get(OLDER), insert(key(33, 0, 0), 0), ScyllaPipeline.RESCAN.multipliedBy(6));
        JsonNode offset = pipeline.offsets(OLDER).get(0);
        offset.withObject("offset")
                .put(
                        "settled_ms",
                        System.currentTimeMillis() - Duration.ofHours(25).toMillis());
        pipeline.request("PATCH", "/offsets", "{\"offsets\": [" + offset + "]}");
        pipeline.request("PUT", "/resume", "");
        writeUntilSnapshotIsDone(OLDER, generation + 1);
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(65)
    @Tag("long")
    void whatTheLogMissesWhileTheConnectorIsStoppedStartsAResync() {
        pipeline.stop();
        truncateOlder();
        write(10, OLDER);
        database.setCdc(models.get(TABLETS).table(), null);
        database.run(models.get(TABLETS), insert(key(34, 0, 0), 0, set("v", 1)));
        database.setCdc(models.get(TABLETS).table(), Map.of());
        long untouched = generation(VNODES);
        pipeline.request("PUT", "/resume", "");
        pipeline.awaitEqual(database, TABLETS, OLDER);
        assertThat(generation(VNODES)).isEqualTo(untouched);
    }

    @Test
    @Order(70)
    @Tag("long")
    void aKilledWorkerGoesOnInTheLogAndInASnapshot() throws Exception {
        for (int partition = 100; partition < 700; partition++) {
            database.run(models.get(OLDER), insert(key(partition, 0, 0), 0, set("v", partition)));
        }
        // The scan lasts until Connect has committed offsets, which it does once a minute.
        pipeline.register(Map.of("snapshot.max.events.per.second", "2"));
        long logged = generation(VNODES);
        long resync = generation(OLDER) + 1;
        try (Run command = pipeline.tailrace("snapshot", OLDER)) {
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofSeconds(1))
                    .pollInSameThread()
                    .until(() -> {
                        write(3, VNODES, TABLETS, OLDER);
                        List<JsonNode> offsets = pipeline.offsets(OLDER);
                        return offsets.stream()
                                        .allMatch(each ->
                                                each.at("/offset/generation").asLong() == resync)
                                && offsets.stream().anyMatch(ScyllaScenarios::hasScanned);
                    });
            write(30, VNODES, TABLETS, OLDER);
            Stack.sandbox().kill("connect");
            try {
                write(50, VNODES, TABLETS, OLDER);
                database.switchStreams(TABLETS);
                write(50, VNODES, TABLETS, OLDER);
            } finally {
                Stack.sandbox().restart("connect");
            }
            pipeline.register(Map.of("snapshot.max.events.per.second", "10000", "tasks.max", "2"));
            command.finish().assertStatus(0);
        }
        pipeline.awaitEqual(database, VNODES, TABLETS, OLDER);
        assertThat(List.of(generation(VNODES), generation(OLDER)))
                .as("no further resync was needed")
                .containsExactly(logged, resync);
    }

    @Test
    @Order(80)
    @Tag("long")
    void switchingCdcOffAndOnStartsAResync() {
        LogModel older = models.get(OLDER);
        long generation = generation(OLDER);
        database.setCdc(older.table(), null);
        awaitStop(OLDER, CaptureStop.Kind.OFF, "has no CDC");
        write(40, OLDER, VNODES);
        pipeline.awaitEqual(database, VNODES);
        database.setCdc(older.table(), Map.of());
        writeUntilSnapshotIsDone(OLDER, generation + 1);
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(85)
    @Tag("long")
    void aTableThatLeavesTheListIsStoppedAndFewerTasksHoldNoTimeBack() throws Exception {
        long generation = generation(OLDER);
        pipeline.register(Map.of(TABLES, VNODES + "," + TABLETS, "tasks.max", "1"));
        awaitStop(OLDER, CaptureStop.Kind.OFF, "is not in " + TABLES);
        awaitTimePassing();
        write(10, OLDER);
        pipeline.register(Map.of(TABLES, VNODES + "," + TABLETS + "," + OLDER, "tasks.max", "2"));
        database.run(models.get(OLDER), insert(key(36, 0, 0), 20, set("v", 1)));
        await().atMost(Stack.TIMEOUT).until(() -> has(OLDER, 36));
        writeUntilSnapshotIsDone(OLDER, generation + 1);
        await().atMost(Stack.TIMEOUT).until(() -> !has(OLDER, 36));
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(90)
    @Tag("long")
    void aDroppedTableIsEmptiedAndItsSuccessorCaptured() {
        database.drop(OLDER);
        await().atMost(Stack.TIMEOUT).until(() -> pipeline.inPostgres(OLDER).isEmpty());
        awaitStop(OLDER, CaptureStop.Kind.DROPPED, "was dropped");
        long dropped = generation(OLDER);
        models.put(OLDER, database.create(RandomStatements.table(OLDER)));
        write(30, OLDER);
        database.setCdc(models.get(OLDER).table(), Map.of());
        writeUntilSnapshotIsDone(OLDER, dropped + 1);
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(92)
    @Tag("long")
    void aTableThatIsMadeAgainWithAnotherKeyAndOtherTypesJustFlows() {
        pipeline.stop();
        database.drop(TABLETS);
        LogModel next = database.create(Tables.of(TABLETS, "pk int partition", "c1 text asc", "v text"));
        models.put(TABLETS, next);
        database.run(next, insert(Values.named("pk", 1, "c1", "scanned"), 0, set("v", "one")));
        database.setCdc(next.table(), Map.of());
        pipeline.request("PUT", "/resume", "");
        pipeline.awaitEqual(database, TABLETS);
        database.run(next, insert(Values.named("pk", 1, "c1", "logged"), 0, set("v", "two")));
        pipeline.awaitEqual(database, TABLETS);
    }

    private static boolean hasScanned(JsonNode offset) {
        return offset.at("/offset/scanned_token").asLong()
                > TokenRange.RING
                        .split(32)
                        .get(offset.at("/partition/slice").asInt())
                        .after();
    }

    boolean has(TableName table, int partition) throws SQLException {
        return pipeline.inPostgres(table).stream()
                .anyMatch(row -> row.path("pk").asInt() == partition);
    }

    long generation(TableName table) {
        try (ControlLog control = pipeline.control()) {
            return control.newest(table).orElseThrow().generation();
        }
    }

    /** The least progress of the nodes that the reconciler waits for. */
    private long caughtUpTo() {
        try (ControlLog control = pipeline.control()) {
            return control.ring().stream()
                    .map(control.heartbeats()::get)
                    .mapToLong(beat -> beat == null ? 0 : beat.caughtUpTo())
                    .min()
                    .orElse(0);
        }
    }

    void awaitTimePassing() {
        long now = System.currentTimeMillis();
        await().atMost(Stack.TIMEOUT).pollInterval(Duration.ofSeconds(1)).until(() -> caughtUpTo() > now);
    }

    void awaitStop(TableName table, CaptureStop.Kind kind, String detail) {
        awaitEveryTask(
                table,
                () -> {},
                report -> report.stop() != null
                        && report.stop().kind() == kind
                        && report.stop().detail().contains(detail));
    }

    private void writeUntilSnapshotIsDone(TableName table, long leastGeneration) {
        awaitEveryTask(
                table,
                () -> write(2, table),
                report -> report.generation() >= leastGeneration
                        && report.snapshot().isDone());
    }

    private void awaitEveryTask(TableName table, Runnable meanwhile, Predicate<ControlLog.Report> holds) {
        try (ControlLog control = pipeline.control()) {
            await().atMost(Stack.TIMEOUT).pollInSameThread().until(() -> {
                meanwhile.run();
                control.catchUp();
                return !control.ring().isEmpty()
                        && control.ring().stream()
                                .map(control.reports(table)::get)
                                .allMatch(report -> report != null && holds.test(report));
            });
        }
    }

    void write(int count, TableName... tables) {
        for (int i = 0; i < count * tables.length; i++) {
            LogModel model = models.get(tables[i % tables.length]);
            database.run(model, new RandomStatements(random, model).next(true, true));
        }
    }

    /** @param mayDelete false after a snapshot, where a late delete can miss a list that has been written since */
    private void writeSomeLate(int count, boolean mayDelete, TableName... tables) {
        for (int i = 0; i < count / 5; i++) {
            write(4, tables);
            for (TableName table : tables) {
                LogModel model = models.get(table);
                database.run(model, new RandomStatements(random, model).next(false, mayDelete), LATE);
            }
        }
    }
}
