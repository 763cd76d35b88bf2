package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.oracle.LakeTable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands with an Iceberg sink. The oracle of a selection is Postgres's own, on the sandbox's full copy of the table. */
@Order(14)
@Tag("long")
class IcebergCommandsIT {
    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        // A sink that commits once a minute is then far beyond the limit, and not only just.
        Stack.startLean(options -> options.pipelineSetting("health.max.lag.ms", "20000"));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    private String succeed(Object... arguments) throws Exception {
        Run.Result result = TopicRig.tailrace(scratch, arguments).assertStatus(0);
        assertThat(result.err()).doesNotContain("WARN", "ERROR");
        return result.out();
    }

    private static Path lake() {
        return Stack.sandbox().dir().resolve("lake");
    }

    private Path apply(String where) throws Exception {
        Path file = Files.writeString(scratch.resolve("pipeline.yaml"), """
                sinks:
                  lake:
                    type: iceberg
                    url: file://%s
                    hash_key: a key that is long enough
                    tables:
                      - {name: chosen.t, where: %s, exclude: [cost], hash: [owner], target: some.rows}
                      - chosen.whole
                    settings: {commit.interval.ms: 2000}
                """.formatted(lake(), where));
        succeed("apply", file);
        return file;
    }

    private void assertSelected(String where) throws Exception {
        await().atMost(Stack.TIMEOUT).untilAsserted(() -> {
            succeed("wait", "chosen.t");
            assertThat(Lake.column(lake().resolve("some/rows"), "p"))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(Stack.query("SELECT p FROM chosen.t WHERE " + where));
        });
        assertThat(LakeTable.at(lake().resolve("some/rows"))
                        .orElseThrow()
                        .rows()
                        .toString())
                .contains("owner")
                .doesNotContain("cost", "example.org");
    }

    @Test
    void aSelectionFollowsThePipelineFileAndVerifyRepairsAMissingAndAnExtraRow() throws Exception {
        Stack.createKeyspace("chosen", 1);
        Stack.source()
                .changeSchema("CREATE TABLE chosen.t (p int PRIMARY KEY, n int, cost int, owner text) WITH cdc = true");
        Stack.source().changeSchema("CREATE TABLE chosen.whole (p int PRIMARY KEY, n int) WITH cdc = true");
        for (int p = 0; p < 12; p++) {
            Stack.execute("INSERT INTO chosen.t (p, n, cost, owner) VALUES (%d, %d, 5, 'ada@example.org')"
                    .formatted(p, p % 4));
            Stack.execute("INSERT INTO chosen.whole (p, n) VALUES (%d, 1)".formatted(p));
        }
        Stack.awaitEqual("chosen");

        apply("n > 1");
        assertSelected("n > 1");
        Stack.execute("UPDATE chosen.t SET n = 0 WHERE p = 2");
        Stack.execute("UPDATE chosen.t SET n = 3 WHERE p = 4");
        assertSelected("n > 1");
        Path file = apply("n < 3");
        assertSelected("n < 3");
        assertThat(succeed("verify", "--sink-file", file))
                .contains("chosen.t in lake: equal", "chosen.whole in lake: equal, 12 rows");

        Forgery.tombstone("chosen.whole", KafkaProducer::commitTransaction);
        Forgery.insert("chosen.whole", 99);
        succeed("wait", "chosen.whole");
        assertThat(TopicRig.tailrace(scratch, "verify", "--sink", "lake")
                        .assertStatus(1)
                        .out())
                .contains("1 missing, 1 extra, 0 different", "{\"p\":99}");
        assertThat(succeed("verify", "--sink", "lake", "--repair")).contains("chosen.whole in lake: repaired");
        assertThat(Lake.column(lake().resolve("chosen/whole"), "p")).hasSize(12).doesNotContain("99");
    }

    @Test
    void withTheDefaultIntervalABusyTableRaisesNoAlarmAndEveryCommandGivesItsVerdict() throws Exception {
        Stack.createKeyspace("unhurried", 1);
        SandboxSinks.createTable("unhurried.t", 50);
        Path table = lake().resolve("unhurried/t");
        registerTheExample();
        AtomicInteger count = new AtomicInteger();
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        try {
            // No state of a row comes twice, so the sink is never seen to hold the present one.
            Future<?> writes = writer.scheduleWithFixedDelay(
                    () -> SandboxSinks.write("unhurried.t", count.incrementAndGet() % 10, "v" + count),
                    0,
                    50,
                    TimeUnit.MILLISECONDS);
            SandboxSinks.write("unhurried.t", 50, "before the wait");
            Instant acknowledged = Instant.now();

            succeed("wait", "--sink", "iceberg-sink");
            assertThat(Lake.column(table, "v")).contains("before the wait");
            assertThat(Instant.parse(LakeTable.at(table).orElseThrow().summary().get("tailrace.watermark")))
                    .isAfter(acknowledged);

            Object settings = Stack.sandbox().settingsFile();
            try (Run verify = Run.start(scratch, "verify", "--config", settings, "--sink", "iceberg-sink")) {
                await().atMost(Duration.ofMinutes(3))
                        .pollInterval(Duration.ofSeconds(5))
                        .until(() -> lagOfTheExample() > 40_000);
                assertThat(succeed("doctor")).doesNotContain("iceberg-sink");
                assertThat(succeed("snapshot", "--status", "unhurried.t")).contains("Sink iceberg-sink: done");
                assertThat(Scraped.from(Scraped.exporterOf(Stack.sandbox()))
                                .sum("tailrace_sink_commit_interval_seconds", "iceberg-sink", "0"))
                        .isEqualTo(60);

                assertThat(verify.finish().assertStatus(0).out()).contains("in iceberg-sink: equal, 51 rows");
            }
            assertThat(writes).as("the writes went on throughout").isNotDone();
        } finally {
            writer.shutdown();
        }
    }

    /** The age of the oldest event that it has not committed. The command must find nothing wrong. */
    private long lagOfTheExample() throws Exception {
        return new ObjectMapper()
                .readTree(succeed("status", "--json"))
                .required("sinks")
                .valueStream()
                .filter(sink -> sink.required("name").asText().equals("iceberg-sink"))
                .mapToLong(sink -> sink.required("lag_ms").asLong())
                .sum();
    }

    private static void registerTheExample() throws Exception {
        ObjectNode example = (ObjectNode) new ObjectMapper().readTree(new File("../examples/iceberg-sink.json"));
        ObjectNode config = example.withObject("config")
                .put("topics.regex", "cdc-rows\\.unhurried\\..*")
                .put("connection.url", "file://" + lake());
        List.of("key", "value")
                .forEach(part -> config.put(
                        part + ".converter.schema.registry.url",
                        Stack.endpoints().registry()));
        ExampleConnector.request("POST", "/connectors", example.toString());
    }
}
