package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.EmulatedScylla;
import io.tailrace.it.scylla.LogModel;
import io.tailrace.it.scylla.RandomStatements;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Every packaged plugin in a Connect 3.9 worker, whose Kafka classes are older than those it was compiled against. */
@Order(1)
@EnabledIfSystemProperty(named = NodeMode.JAVA_11, matches = ".+")
class OlderConnectIT {
    @BeforeAll
    static void start() {
        Stack.startInstead(options -> options.nodes(1).connectServer("connect-3.9"));
        assertThat(ExampleConnector.get("/").path("version").asText()).startsWith("3.9.");
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @AfterEach
    void nothingWasMissing() throws Exception {
        assertThat(Files.readAllLines(Stack.sandbox().log("connect")))
                .filteredOn(line -> line.matches(".*(NoSuchMethod|NoSuchField|NoClassDefFound|AbstractMethod)Error.*"))
                .isEmpty();
    }

    @Test
    void theThreeSinksAndTheConverterEqualSelect() throws Exception {
        Stack.play("trial", Files.readString(Path.of("src/test/resources/versions.cql")));
    }

    /** These depend on the worker's private fields. */
    @Test
    void theSinksHealAndBoundTheirPolls() throws Exception {
        new SinkHealingIT().aDroppedTableAndIndexAreFilledAgain();
        new SinkIsolationIT().aBadRowIsSetAsideAndABlockedTableWaitsAlone();
        new SinkIsolationIT().aRecordThatCannotBeDecodedStopsNoRow();
        new SinkIsolationIT().largeRowsThatCompressWellFitTheWorker();
    }

    @Test
    void unwrapFeedsASink() throws Exception {
        Stack.createKeyspace("flat", 1);
        Stack.source().changeSchema("CREATE TABLE flat.t (id int PRIMARY KEY, item text) WITH cdc = true");
        Stack.execute("INSERT INTO flat.t (id, item) VALUES (1, 'tea')");
        Stack.execute("INSERT INTO flat.t (id, item) VALUES (2, 'jam')");
        try (var sink = new ExampleConnector("unwrap-postgres-archive.json", "flat", "flat", Map.of())) {
            sink.awaitRows("SELECT item FROM flat.t", () -> List.of("tea", "jam"));
            Stack.execute("DELETE FROM flat.t WHERE id = 1");
            sink.awaitRows("SELECT item FROM flat.t", () -> List.of("jam"));
        }
    }

    @Test
    void theScyllaSourceValidatesSnapshotsFollowsAndResumes(@TempDir Path scratch) throws Exception {
        TableName table = new TableName(Database.VNODES, "logged");
        try (ScyllaPipeline pipeline = new ScyllaPipeline("older", scratch);
                Database database =
                        new EmulatedScylla(Stack.source(), Stack.endpoints().cassandra())) {
            LogModel model = database.create(RandomStatements.table(table));
            RandomStatements statements = new RandomStatements(new Random(1), model);
            Runnable write =
                    () -> IntStream.range(0, 30).forEach(i -> database.run(model, statements.next(false, true)));
            Map<String, String> settings = new HashMap<>(database.settings());
            settings.put(ScyllaScenarios.TABLES, table.toString());
            assertThat(pipeline.validate(settings).get(ScyllaScenarios.TABLES)).contains("has no CDC");
            write.run();
            database.setCdc(model.table(), Map.of("ttl", "0"));
            assertThat(pipeline.validate(settings)).isEmpty();

            pipeline.register(settings);
            pipeline.awaitEqual(database, table);
            pipeline.stop();
            await().atMost(Stack.TIMEOUT).until(() -> !pipeline.offsets(table).isEmpty());
            write.run();
            pipeline.request("PUT", "/resume", "");
            pipeline.awaitEqual(database, table);
            assertThat(pipeline.inPostgres(table)).isNotEmpty();
        }
    }
}
