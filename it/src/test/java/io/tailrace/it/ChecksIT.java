package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.pipeline.topics.TopicNames;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No command passes a pipeline whose copies are, or may be, wrong. */
@Tag("long")
class ChecksIT {
    @TempDir
    Path scratch;

    private Run.Result run(Object... arguments) throws Exception {
        return TopicRig.tailrace(scratch, arguments);
    }

    private static void createWithOneRow(String keyspace) {
        Stack.createKeyspace(keyspace);
        Stack.source().changeSchema("CREATE TABLE " + keyspace + ".t (id int PRIMARY KEY, n int) WITH cdc = true");
        Stack.execute("INSERT INTO " + keyspace + ".t (id, n) VALUES (1, 0)");
        Stack.awaitEqual(keyspace);
    }

    @Test
    void aConnectorThatIsPausedOrReadsNothingFailsStatusDoctorAndSnapshot() throws Exception {
        createWithOneRow("paused");
        try (ExampleConnector sink = new ExampleConnector("postgres-sink.json", "paused", "paused", Map.of());
                ExampleConnector unused = new ExampleConnector("postgres-sink.json", "misspelt", "pasued", Map.of())) {
            sink.awaitRows("SELECT id FROM paused.t", () -> List.of("1"));
            await().atMost(Stack.TIMEOUT)
                    .pollInSameThread()
                    .untilAsserted(() -> assertThat(run("snapshot", "--status", "paused.t")
                                    .assertStatus(0)
                                    .out())
                            .contains("The reconciler: done", "Sink paused: done"));

            ExampleConnector.request("PUT", "/connectors/paused/pause", "");
            await().atMost(Stack.TIMEOUT)
                    .until(() -> ExampleConnector.get("/connectors/paused/status").findValuesAsText("state").stream()
                            .allMatch("PAUSED"::equals));
            Stack.execute("INSERT INTO paused.t (id, n) VALUES (2, 0)");
            Stack.awaitEqual("paused");

            assertThat(run("status").assertStatus(1).out())
                    .contains("error  paused is paused", "error  misspelt reads no table");
            assertThat(run("doctor").assertStatus(1).out())
                    .containsPattern("error +sinks: paused is paused")
                    .containsPattern("error +sinks: misspelt reads no table");
            assertThat(run("snapshot", "--status", "paused.t").assertStatus(1).out())
                    .containsPattern("Sink paused: about \\d+ events to go")
                    .contains("Sink postgres: done");
        }
    }

    @Test
    void aSnapshotIsNotDoneUntilEveryReconcilerTaskHasAppliedIt() throws Exception {
        createWithOneRow("applying");
        awaitSnapshot("applying.t");

        // As if one task were still deleting the rows that the snapshot did not confirm.
        var stale = new ControlRecord.Filled(new TableName("applying", "t"), "", 0, Generation.NONE, 1);
        try (KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            producer.send(stale.records(new TopicNames("cdc"), 1).get(0)).get();
        }

        assertThat(run("snapshot", "--status", "applying.t").assertStatus(1).out())
                .contains("The reconciler: still applying the snapshot in 1 of " + Stack.PARTITIONS)
                .doesNotContain("Sink");
        assertThat(run("status").out()).containsPattern("applying.t +applying");
        run("snapshot", "applying.t").assertStatus(0);
        awaitSnapshot("applying.t");
    }

    @Test
    void aSnapshotIsNotDoneWhileItsRowTopicIsBeingFilled() throws Exception {
        createWithOneRow("refilled");
        awaitSnapshot("refilled.t");

        setDeleteRetention("cdc-rows.refilled.t", FillingMark.VALUE);
        try {
            await().atMost(Stack.TIMEOUT)
                    .pollInSameThread()
                    .untilAsserted(() -> assertThat(run("status").out()).containsPattern("refilled.t +filling"));
            assertThat(run("snapshot", "--status", "refilled.t").assertStatus(1).out())
                    .contains("The reconciler: still filling the topic cdc-rows.refilled.t");
        } finally {
            setDeleteRetention("cdc-rows.refilled.t", Duration.ofDays(30).toMillis());
        }
        awaitSnapshot("refilled.t");
    }

    private static void setDeleteRetention(String topic, long millis) throws Exception {
        var change = new AlterConfigOp(
                new ConfigEntry("delete.retention.ms", Long.toString(millis)), AlterConfigOp.OpType.SET);
        try (Admin admin = Stack.admin()) {
            admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                    .all()
                    .get();
        }
    }

    private void awaitSnapshot(String table) {
        await().atMost(Stack.TIMEOUT)
                .pollInSameThread()
                .untilAsserted(() -> run("snapshot", "--status", table).assertStatus(0));
    }

    @Test
    void aRowThatKeepsChangingGetsAVerdictInEverySink() throws Exception {
        createWithOneRow("spinning");
        garbleEveryWrite();
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> writes = CompletableFuture.runAsync(
                () -> {
                    for (int n = 1; !stop.get(); n++) {
                        Stack.execute("UPDATE spinning.t SET n = " + n + " WHERE id = 1");
                    }
                },
                task -> new Thread(task).start());
        try {
            await().atMost(Stack.TIMEOUT)
                    .until(() ->
                            !Stack.query("SELECT 1 FROM spinning.t WHERE n < 0").isEmpty());

            assertThat(run("verify", "spinning.t", "--timeout", 60)
                            .assertStatus(1)
                            .out())
                    .contains(
                            "in postgres: different, 1 row compared",
                            "the sink holds none of the states",
                            "in redis: equal",
                            "in elasticsearch: equal");
        } finally {
            stop.set(true);
            writes.join();
            Stack.execute("DELETE FROM spinning.t WHERE id = 1");
        }
    }

    private static void garbleEveryWrite() throws SQLException {
        Tampering.postgres("""
                CREATE FUNCTION spinning.garble() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN NEW.n := -abs(NEW.n); RETURN NEW; END';
                CREATE TRIGGER garble BEFORE INSERT OR UPDATE ON spinning.t FOR EACH ROW EXECUTE FUNCTION spinning.garble()
                """);
    }
}
