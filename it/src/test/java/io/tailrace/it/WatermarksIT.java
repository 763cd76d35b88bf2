package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** {@code tailrace wait}, the places where sinks store their watermarks, and the lag that follows from them. */
class WatermarksIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path scratch;

    private Run.Result run(Object... arguments) throws Exception {
        return TopicRig.tailrace(scratch, arguments);
    }

    static Instant inPostgres(String keyspace) throws SQLException {
        return Stack.query("SELECT to_json(complete_until) #>> '{}' FROM tailrace.watermarks WHERE keyspace_name = '"
                        + keyspace + "'")
                .stream()
                .map(text -> OffsetDateTime.parse(text).toInstant())
                .findAny()
                .orElse(Instant.EPOCH);
    }

    private static void create(String keyspace, int rows) {
        Stack.createKeyspace(keyspace);
        SandboxSinks.createTable(keyspace + ".t", rows);
    }

    private static void awaitWatermark(String keyspace) {
        Instant now = Instant.now();
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .until(() -> inPostgres(keyspace).isAfter(now));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void afterAWaitEverySinkHasTheWritesAndTheWatermarkOfANewTable() throws Exception {
        create("awaited", 200);
        Stack.execute("DELETE FROM awaited.t WHERE id = 0");
        Instant written = Instant.now();

        assertThat(run("wait", "awaited.t").assertStatus(0).out())
                .contains("Complete up to", "awaited.t in ", "postgres");

        assertThat(Stack.query("SELECT count(*) FROM awaited.t")).containsExactly("199");
        assertThat(inPostgres("awaited")).isAfter(written);
        assertThat(Instant.parse(
                        Tampering.elasticsearch("GET", "/tailrace-state/_doc/watermark:elasticsearch:awaited.t", "")
                                .at("/_source/complete_until")
                                .asText()))
                .isAfter(written);
        try (Jedis redis = Tampering.redis()) {
            assertThat(redis.keys("awaited:t:*")).hasSize(199);
            assertThat(Instant.parse(redis.get("__tailrace:watermarks:1:redis:awaited.t")))
                    .isAfter(written);
        }
        awaitWatermark("awaited");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void itFailsOverARowThatIsSetAsideAndNamesTheSink() throws Exception {
        create("incomplete", 1);
        SandboxSinks.write("incomplete.t", 2, "a NUL \0");
        SandboxSinks.awaitNote("postgres", "incomplete.t", note -> note.setAside() == 1);
        Instant written = Instant.now();
        try {
            awaitWatermark("incomplete");

            assertThat(run("wait", "incomplete.t", "--timeout", 3, "--time", written)
                            .assertStatus(1)
                            .out())
                    .contains("The sink postgres has set aside 1 row of incomplete.t");
            run("wait", "incomplete.t", "--sink", "redis").assertStatus(0);
        } finally {
            SandboxSinks.write("incomplete.t", 2, "corrected");
        }
        run("wait", "incomplete.t").assertStatus(0);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @Tag("long")
    void itWaitsForAnyConsumerGroupByItsOffsets() throws Exception {
        create("grouped", 20);
        awaitWatermark("grouped");
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                Stack.endpoints().kafka(),
                "group.id",
                "mine",
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(IntStream.range(0, Stack.PARTITIONS)
                    .mapToObj(n -> new TopicPartition("cdc-rows.grouped.t", n))
                    .toList());
            consumer.commitSync(Map.of(new TopicPartition("cdc-rows.grouped.t", 0), new OffsetAndMetadata(0)));
            assertThat(run("wait", "--sink", "mine", "--timeout", 0, "--time", inPostgres("grouped"))
                            .assertStatus(1)
                            .out())
                    .containsPattern("The sink mine has about \\d+ events of grouped.t to go");

            AtomicInteger read = new AtomicInteger();
            await().atMost(Stack.TIMEOUT)
                    .pollInSameThread()
                    .until(() ->
                            read.addAndGet(consumer.poll(Duration.ofMillis(100)).count()) == 20);
            consumer.commitSync();

            assertThat(run("wait", "--sink", "mine").assertStatus(0).out()).contains("grouped.t in mine");
            assertThat(run("wait", "--sink", "mien").onlyError()).contains("Did you mean mine?");
            assertThat(run("wait", "grouped.tt").onlyError()).contains("Did you mean grouped.t?");
        }
        try (Admin admin = Stack.admin()) {
            admin.deleteConsumerGroups(List.of("mine")).all().get();
        }
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({
        "agent-1, The agent of node .* has sent no heartbeat",
        "reconciler, No reconciler is running|The reconciler is .* behind",
        "connect, The sink .*postgres"
    })
    void theLagGrowsWhileAStageIsStoppedAndWaitNamesIt(String process, String cause) throws Exception {
        String keyspace = "without_" + process.replace("-", "");
        create(keyspace, 1);
        run("wait", keyspace + ".t").assertStatus(0);
        assertThat(lagInPostgres(keyspace)).isLessThan(8000);

        // A reconciler that is killed leaves a transaction open in the control topic.
        if (process.equals("reconciler")) {
            Stack.sandbox().kill(process);
        } else {
            Stack.sandbox().stop(process);
        }
        try {
            Instant stopped = Instant.now();
            assertThat(run("wait", keyspace + ".t", "--timeout", 8)
                            .assertStatus(1)
                            .out())
                    .containsPattern(cause);
            assertThat(inPostgres(keyspace)).isBefore(stopped);
            assertThat(lagInPostgres(keyspace)).isGreaterThan(8000);
            if (process.startsWith("agent")) {
                assertThat(Scraped.of("reconciler").sum("tailrace_reconciler_watermark_lag_seconds", keyspace))
                        .isGreaterThan(8);
            }
        } finally {
            Stack.sandbox().restart(process);
        }
        run("wait", keyspace + ".t").assertStatus(0);
    }

    /** Without Connect's word, a sink goes by the name of its group. */
    private long lagInPostgres(String keyspace) throws Exception {
        JsonNode sinks = JSON.readTree(run("status", "--json").out())
                .path("tables")
                .valueStream()
                .filter(table -> table.path("name").asText().equals(keyspace + ".t"))
                .findAny()
                .orElseThrow()
                .path("sinks");
        return (sinks.has("postgres") ? sinks.get("postgres") : sinks.get("connect-postgres"))
                .required("watermark_lag_ms")
                .longValue();
    }

    @Test
    @Tag("long")
    void aDeletedWatermarkTopicComesBack() throws Exception {
        create("unmarked", 1);
        awaitWatermark("unmarked");

        try (Admin admin = Stack.admin()) {
            admin.deleteTopics(List.of("cdc-watermarks")).all().get();
        }

        SandboxSinks.write("unmarked.t", 2, "later");
        run("wait", "unmarked.t").assertStatus(0);
        assertThat(Stack.query("SELECT count(*) FROM unmarked.t")).containsExactly("2");
    }
}
