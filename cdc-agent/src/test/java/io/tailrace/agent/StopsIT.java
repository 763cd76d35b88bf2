package io.tailrace.agent;

import static io.tailrace.agent.Pipeline.SOON;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlRecord.Status;
import io.tailrace.pipeline.kafka.KafkaClients;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables that the agent stops publishing, and their return. */
class StopsIT extends RealStack {
    /** By table: the generation, and the kind of its stop or the phase of its snapshot. */
    private Map<String, String> states() {
        Map<String, String> states = new TreeMap<>();
        for (Status status : pipeline.control(Status.class)) {
            CaptureStop stop = status.stop();
            if (status.table().name().keyspace().equals(pipeline.prefix)) {
                states.put(
                        status.table().name().table(),
                        status.generation() + " "
                                + (stop == null ? status.snapshot().phase() : stop.kind()));
            }
        }
        return states;
    }

    private void awaitStates(Map<String, String> expected) {
        SOON.untilAsserted(() -> assertThat(states()).isEqualTo(expected));
    }

    @Test
    @Tag("long")
    void stopsThatHappenedWhileTheAgentWasDownAreAnnounced() {
        List.of("off", "excluded", "dropped")
                .forEach(table -> cql("CREATE TABLE $." + table + " (k int PRIMARY KEY) WITH cdc = true"));
        pipeline.start();
        pipeline.close();
        cql("ALTER TABLE $.off WITH cdc = false", "DROP TABLE $.dropped", "INSERT INTO $.excluded (k) VALUES (1)");

        pipeline.start("table.exclude.list=.*[.]excluded");

        awaitStates(Map.of("off", "1 OFF", "excluded", "1 OFF", "dropped", "1000000 DROPPED"));

        pipeline.close();
        cql("DROP TABLE $.off");
        pipeline.start();

        awaitStates(Map.of("off", "1000000 DROPPED", "excluded", "2 DONE", "dropped", "1000000 DROPPED"));
        assertThat(pipeline.keys("excluded")).containsOnly(1);
    }

    @Test
    @Tag("long")
    void aSpellWithoutDurableWritesThatOnlyTheLogShowsIsMadeUpFor() {
        cql("CREATE TABLE $.t (k int PRIMARY KEY) WITH cdc = true");
        pipeline.start();
        pipeline.close();
        cql(
                "ALTER KEYSPACE $ WITH durable_writes = false",
                "INSERT INTO $.t (k) VALUES (1)",
                "ALTER KEYSPACE $ WITH durable_writes = true",
                "INSERT INTO $.t (k) VALUES (2)");

        pipeline.start();

        SOON.untilAsserted(() -> assertThat(pipeline.keys("t")).containsOnly(1, 2));
    }

    @Test
    @Tag("long")
    void soIsOneWhoseSegmentIsGone() throws IOException {
        cql(
                "CREATE TABLE $.t (k int PRIMARY KEY) WITH cdc = true",
                "CREATE KEYSPACE $_other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
                "CREATE TABLE $_other.t (k int PRIMARY KEY)");
        // A DROP closes the open segment, and flushes so that those without CDC data are deleted.
        cql("DROP TABLE $_other.t", "CREATE TABLE $_other.u (k int PRIMARY KEY)");
        pipeline.start();
        pipeline.catchUp();
        pipeline.close();
        Set<Path> before = segments();
        cql(
                "ALTER KEYSPACE $ WITH durable_writes = false",
                "INSERT INTO $.t (k) VALUES (1)",
                "ALTER KEYSPACE $ WITH durable_writes = true",
                "DROP KEYSPACE $_other");
        SOON.until(() -> !segments().containsAll(before));
        // Without its ledger, the agent cannot tell from the flushed file.
        try (Stream<Path> ledgers = Files.list(pipeline.state.resolve("sstables"))) {
            for (Path ledger : ledgers.toList()) {
                Files.delete(ledger);
            }
        }

        pipeline.start();

        SOON.untilAsserted(() -> assertThat(pipeline.keys("t")).containsOnly(1));
    }

    private static Set<Path> segments() throws IOException {
        try (Stream<Path> files = Files.list(SANDBOX.dir().resolve("cassandra-1/cdc_raw"))) {
            return files.filter(file -> !Files.exists(Path.of(file.toString().replace(".log", "_cdc.idx"))))
                    .collect(Collectors.toSet());
        }
    }

    @Test
    @Tag("long")
    void aDeniedSubjectStopsItsTableAloneWhichGoesOnByItself() throws IOException {
        try (DenyingRegistry registry = new DenyingRegistry(SANDBOX.endpoints().registry())) {
            cql(
                    "CREATE TABLE $.denied (k int PRIMARY KEY) WITH cdc = true",
                    "CREATE TABLE $.fine (k int PRIMARY KEY) WITH cdc = true");
            pipeline.start("schema.registry.url=" + registry.url());
            registry.deny(pipeline.topic("denied"));
            cql(
                    "ALTER TABLE $.denied ADD v int",
                    "INSERT INTO $.denied (k) VALUES (1)",
                    "INSERT INTO $.fine (k) VALUES (2)");
            pipeline.catchUp();

            assertThat(pipeline.keys("fine")).containsExactly(2);
            assertThat(states()).isEqualTo(Map.of("denied", "1 IMPOSSIBLE", "fine", "1 DONE"));
            assertThat(pipeline.parked()).isEmpty();

            registry.deny(null);

            awaitStates(Map.of("denied", "2 DONE", "fine", "1 DONE"));
            assertThat(pipeline.keys("denied")).containsExactly(1);
            pipeline.close();
        }
    }

    @Test
    @Tag("long")
    void soDoesATopicThatRefusesAWrite() {
        AtomicBoolean denies = new AtomicBoolean(true);
        String topic = pipeline.topic("denied");
        pipeline.producers = settings -> {
            Producer<byte[], byte[]> real = KafkaClients.producer(settings);
            InvocationHandler handler = (self, method, arguments) -> {
                if (denies.get()
                        && method.getName().equals("send")
                        && ((ProducerRecord<?, ?>) arguments[0]).topic().equals(topic)) {
                    ((Callback) arguments[1]).onCompletion(null, new TopicAuthorizationException(Set.of(topic)));
                    return null;
                }
                return method.invoke(real, arguments);
            };
            @SuppressWarnings("unchecked")
            Producer<byte[], byte[]> denying = (Producer<byte[], byte[]>)
                    Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Producer.class}, handler);
            return denying;
        };
        cql(
                "CREATE TABLE $.denied (k int PRIMARY KEY) WITH cdc = true",
                "CREATE TABLE $.fine (k int PRIMARY KEY) WITH cdc = true");
        pipeline.start();
        cql("INSERT INTO $.denied (k) VALUES (1)", "INSERT INTO $.fine (k) VALUES (2)");

        awaitStates(Map.of("denied", "1 IMPOSSIBLE", "fine", "1 DONE"));
        pipeline.catchUp();
        assertThat(pipeline.keys("fine")).containsOnly(2);
        denies.set(false);

        SOON.untilAsserted(() -> assertThat(pipeline.keys("denied")).containsOnly(1));
        assertThat(pipeline.parked()).isEmpty();
    }

    @Test
    @Tag("long")
    void maskedColumnsLeaveOnlyOnceASettingNamesThem() {
        cql(
                "CREATE TABLE $.t (k int PRIMARY KEY, v text MASKED WITH DEFAULT) WITH cdc = true",
                "CREATE TABLE $.keyed (k int MASKED WITH DEFAULT PRIMARY KEY) WITH cdc = true");
        pipeline.start();
        cql("INSERT INTO $.t (k, v) VALUES (1, 'hunter2')", "INSERT INTO $.keyed (k) VALUES (2)");
        pipeline.catchUp();
        assertThat(bytesOf("t")).isNotEmpty().doesNotContain("hunter2");
        assertThat(states()).isEqualTo(Map.of("t", "1 DONE", "keyed", "1 IMPOSSIBLE"));
        pipeline.close();

        pipeline.start("column.unmask.list=.*[.]t[.]v, .*[.]keyed[.]k");

        awaitStates(Map.of("t", "2 DONE", "keyed", "2 DONE"));
        assertThat(bytesOf("t")).contains("hunter2");
        assertThat(pipeline.keys("keyed")).containsOnly(2);
    }

    private String bytesOf(String table) {
        return pipeline.records(pipeline.topic(table)).stream()
                .map(record -> new String(record.value(), ISO_8859_1))
                .reduce("", String::concat);
    }
}
