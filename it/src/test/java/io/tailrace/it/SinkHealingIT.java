package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** A sink whose target is not what it should be puts that right, with no command and no further write. */
class SinkHealingIT {
    private static void fill(String keyspace) {
        Stack.createKeyspace(keyspace);
        SandboxSinks.createTable(keyspace + ".t", 20);
        Stack.awaitEqual(keyspace);
        SandboxSinks.awaitQuiet(keyspace + ".t");
    }

    @Test
    void aDroppedTableAndIndexAreFilledAgain() throws Exception {
        fill("dropped");

        SandboxSinks.sql("DROP TABLE dropped.t");
        SandboxSinks.elasticsearch("DELETE", "/dropped.t");

        Stack.awaitEqual("dropped");
    }

    /** It replays the tables of all earlier tests too. */
    @Test
    @Tag("long")
    void aFlushedRedisIsFilledAgain() {
        fill("flushed");

        try (Jedis redis = new Jedis(URI.create(Stack.endpoints().redis()))) {
            redis.flushAll();
        }

        Stack.awaitEqual("flushed");
    }

    @Test
    @Tag("long")
    void aRestoredDatabaseAndChangedTransformsAreCaughtUpWith() throws Exception {
        fill("restored");
        Callable<List<String>> source = () -> Stack.source()
                .session()
                .execute("SELECT id, v FROM restored.t")
                .map(row -> row.getInt(0) + row.getString(1))
                .all();
        String rows = "SELECT id || v FROM restored.t";
        try (var sink = new ExampleConnector("postgres-sink.json", "restored", "restored", Map.of())) {
            sink.awaitRows(rows, source);
            SandboxSinks.stop(List.of("restored"));
            SandboxSinks.sql("CREATE DATABASE backup TEMPLATE restored");
            SandboxSinks.resume(List.of("restored"));
            SandboxSinks.write("restored.t", 1, "second");
            SandboxSinks.write("restored.t", 20, "new");
            Stack.execute("DELETE FROM restored.t WHERE id = 2");
            sink.awaitRows(rows, source);

            SandboxSinks.sql("DROP DATABASE restored WITH (FORCE)");
            SandboxSinks.sql("ALTER DATABASE backup RENAME TO restored");
            sink.awaitRows(rows, source);

            ObjectNode config = (ObjectNode) ExampleConnector.get("/connectors/restored/config");
            config.put("transforms", "flat,less")
                    .put("transforms.flat.type", "io.tailrace.smt.Unwrap")
                    .put("transforms.less.type", "org.apache.kafka.connect.transforms.ReplaceField$Value")
                    .put("transforms.less.exclude", "vv");
            ExampleConnector.request("PUT", "/connectors/restored/config", config.toString());
            SandboxSinks.awaitNote(
                    "restored", "restored.t", note -> note.blocked().contains("exclude names vv"));

            config.put("transforms.less.exclude", "v");
            ExampleConnector.request("PUT", "/connectors/restored/config", config.toString());
            sink.awaitRows(
                    "SELECT count(*) || ' rows, ' || count(v) || ' values' FROM restored.t",
                    () -> List.of("20 rows, 0 values"));
        }
    }

    @Test
    @Tag("long")
    void deletesThatKafkaForgotWhileTheSinksWereStoppedAreMadeUpFor() throws Exception {
        fill("forgotten");
        SandboxSinks.stop(SandboxSinks.ALL);
        try (Admin admin = Stack.admin()) {
            IntStream.range(0, 5).forEach(id -> Stack.execute("DELETE FROM forgotten.t WHERE id = " + id));
            await().atMost(Stack.TIMEOUT).until(() -> tombstones("cdc-rows.forgotten.t") == 5);
            List<AlterConfigOp> hasty = Map.of(
                            "min.compaction.lag.ms",
                            "0",
                            "delete.retention.ms",
                            "100",
                            "segment.ms",
                            "500",
                            "min.cleanable.dirty.ratio",
                            "0")
                    .entrySet()
                    .stream()
                    .map(each -> new AlterConfigOp(
                            new ConfigEntry(each.getKey(), each.getValue()), AlterConfigOp.OpType.SET))
                    .toList();
            admin.incrementalAlterConfigs(
                            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, "cdc-rows.forgotten.t"), hasty))
                    .all()
                    .get();
            AtomicInteger turn = new AtomicInteger();
            // Only a write closes a segment, and only closed ones are compacted.
            await().atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> {
                        IntStream.range(5, 20)
                                .forEach(id -> SandboxSinks.write("forgotten.t", id, "turn " + turn.incrementAndGet()));
                        return tombstones("cdc-rows.forgotten.t") == 0;
                    });
        } finally {
            SandboxSinks.resume(SandboxSinks.ALL);
        }

        Stack.awaitEqual("forgotten");
        SandboxSinks.awaitQuiet("forgotten.t");
    }

    private static long tombstones(String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                Stack.endpoints().kafka(),
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed");
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(IntStream.range(0, Stack.PARTITIONS)
                    .mapToObj(i -> new TopicPartition(topic, i))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            long tombstones = 0;
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    tombstones += record.value() == null ? 1 : 0;
                }
            }
            return tombstones;
        }
    }
}
