package io.tailrace.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change.RowChange;
import io.tailrace.events.ChangeEvent;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedChange;
import io.tailrace.pipeline.topics.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The invariant <b>Harmless</b>, and the way back from the parked topic. */
class ParkingIT extends RealStack {

    private long replay() {
        return ParkedEntries.replay(pipeline.config, null).left();
    }

    @Test
    void parksAnOversizedEventWithoutItsExcludedValuesAndReplaysIt() {
        String exclude = "column.exclude.list=.*[.]secret.*";
        cql(
                "CREATE TABLE $.t (k int PRIMARY KEY, v text, secret text, secrets set<text>) WITH cdc = true",
                "CREATE TABLE $.left_out (k int PRIMARY KEY) WITH cdc = true");
        pipeline.start("max.event.bytes=10000", exclude, "table.exclude.list=.*[.]left_out");
        String large = "x".repeat(1_500_000);
        cql(
                "INSERT INTO $.t (k, v, secret, secrets) VALUES (1, '" + large + "', 'hunter2', {'hunter2'})",
                "UPDATE $.t SET secret = 'hunter2', secrets = secrets + {'hunter2'} WHERE k = 2",
                "INSERT INTO $.left_out (k) VALUES (1)");
        pipeline.catchUp();

        assertThat(pipeline.changes("t"))
                .as("the parked change's stand-in, and the other")
                .hasSize(2)
                .allSatisfy(
                        event -> assertThat(((RowChange) event.change()).row().isLive(column -> true, 0))
                                .isTrue());
        assertThat(pipeline.records(pipeline.topic("left_out"))).isEmpty();
        List<String> reasons = new ArrayList<>();
        ParkedEntries.list(
                AgentSettings.load(pipeline.config).pipeline(),
                pipeline.prefix + ".t",
                entry -> reasons.add(entry.parked().reason()));
        assertThat(reasons).singleElement().asString().contains("max.event.bytes (10000)");
        assertThat(replay()).as("still too large").isOne();

        pipeline.configure();
        assertThat(replay()).isZero();
        assertThat(pipeline.parked()).isEmpty();
        assertThat(pipeline.changes("t")).hasSize(4).anySatisfy(event -> {
            assertThat(((RowChange) event.change()).row().columns().get("v"))
                    .isInstanceOfSatisfying(
                            Cell.class, cell -> assertThat(cell.value().size()).isEqualTo(large.length()));
            assertThat(event.table().excluded()).containsExactly("secret", "secrets");
        });
        for (String topic : List.of(pipeline.topic("t"), pipeline.prefix + "-parked")) {
            assertThat(pipeline.records(topic))
                    .isNotEmpty()
                    .noneMatch(record ->
                            record.value() != null && new String(record.value(), ISO_8859_1).contains("hunter2"));
        }
    }

    @Test
    @Tag("long")
    void theAgentReplaysByItselfOnceTheLimitIsRaisedAndResyncsAfterAnAgedChange() {
        cql(
                "CREATE TABLE $.t (k int PRIMARY KEY, v text) WITH cdc = true",
                "CREATE TABLE $.aged (k int PRIMARY KEY, v text) WITH cdc = true AND gc_grace_seconds = 0");
        pipeline.start("max.event.bytes=10000");
        String large = "x".repeat(20_000);
        cql(
                "INSERT INTO $.t (k, v) VALUES (1, '" + large + "')",
                "INSERT INTO $.aged (k, v) VALUES (1, '" + large + "')");
        pipeline.catchUp();
        assertThat(pipeline.parked()).hasSize(2);
        pipeline.close();

        pipeline.start();

        Pipeline.SOON.until(() -> pipeline.parked().isEmpty());
        assertThat(pipeline.records(pipeline.topic("t"))).anyMatch(record -> record.value().length > large.length());
        assertThat(pipeline.control(ControlRecord.Resync.class))
                .extracting(request -> request.table().table())
                .containsExactly("aged");
    }

    @Test
    @Tag("long")
    void aCustomTypeAnExcludedKeyOrAnotherProducersSchemaStopsItsTableAndParksNothing() {
        pipeline.settings().registry().register(pipeline.topic("rejected") + "-value", Schema.create(Schema.Type.LONG));
        cql(
                "CREATE TABLE $.custom (k int PRIMARY KEY, odd 'org.apache.cassandra.db.marshal.LexicalUUIDType') WITH cdc = true",
                "CREATE TABLE $.rejected (k int PRIMARY KEY) WITH cdc = true",
                "CREATE TABLE $.keyed (email text PRIMARY KEY) WITH cdc = true");
        pipeline.start("column.exclude.list=.*[.]email");
        cql(
                "INSERT INTO $.custom (k, odd) VALUES (1, 0x000102030405060708090a0b0c0d0e0f)",
                "INSERT INTO $.rejected (k) VALUES (2)",
                "INSERT INTO $.keyed (email) VALUES ('hunter2')");
        pipeline.catchUp();
        assertThat(pipeline.parked()).isEmpty();
        assertThat(pipeline.control(ControlRecord.Status.class))
                .extracting(status -> status.stop().detail())
                .satisfiesExactlyInAnyOrder(
                        detail -> assertThat(detail).contains("custom type"),
                        detail -> assertThat(detail).contains("rejected-value"),
                        detail -> assertThat(detail).contains("matches its key columns [email]"));
        assertThat(pipeline.records(pipeline.topic("keyed"))).isEmpty();
        pipeline.close();

        pipeline.start("column.exclude.list=.*[.]odd");

        Pipeline.SOON.untilAsserted(() -> assertThat(pipeline.keys("custom")).containsOnly(1));
    }

    @Test
    @Tag("long")
    void aMutationThatCannotBeDecodedResyncsItsTablesAndItsEntryGoes() {
        cql(
                "CREATE TABLE $.t (k int PRIMARY KEY, a text, b text) WITH cdc = true AND ID = 00000000-0000-0000-0000-000000000002",
                "CREATE TABLE $.u (k int PRIMARY KEY) WITH cdc = true AND ID = 00000000-0000-0000-0000-000000000003",
                "CREATE TABLE $.untouched (k int PRIMARY KEY) WITH cdc = true",
                "CREATE TABLE $.unseen (k int PRIMARY KEY) WITH ID = 00000000-0000-0000-0000-000000000001",
                "BEGIN BATCH INSERT INTO $.unseen (k) VALUES (1); INSERT INTO $.t (k, a) VALUES (1, 'hunter2'); INSERT INTO $.u (k) VALUES (1); APPLY BATCH",
                "DROP TABLE $.unseen",
                "UPDATE $.t SET b = 'later' WHERE k = 1",
                "INSERT INTO $.untouched (k) VALUES (1)");
        pipeline.start();
        pipeline.catchUp();
        assertThat(pipeline.records(pipeline.prefix + "-parked"))
                .filteredOn(record -> record.value() != null)
                .singleElement()
                .satisfies(record -> {
                    assertThat(Parked.chunk(record.headers()).parked().reason())
                            .contains("unknown table", "on the node");
                    assertThat(new String(record.value(), ISO_8859_1)).doesNotContain("hunter2");
                });

        Pipeline.SOON.until(() -> pipeline.parked().isEmpty());

        var selected =
                session.execute("SELECT a, b FROM " + pipeline.prefix + ".t").one();
        assertThat(pipeline.changes("t"))
                .filteredOn(ChangeEvent::snapshot)
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.generation()).isEqualTo(2);
                    assertThat(((RowChange) event.change()).row().columns())
                            .extractingByKeys("a", "b")
                            .map(cell -> ((Cell) cell).value())
                            .containsExactly(
                                    ByteString.utf8(selected.getString("a")), ByteString.utf8(selected.getString("b")));
                });
        assertThat(pipeline.keys("u")).containsExactly(1);
        assertThat(pipeline.changes("untouched"))
                .extracting(ChangeEvent::generation)
                .containsExactly(1L);
        assertThat(pipeline.state.resolve("withheld")).isEmptyDirectory();
    }

    @Test
    @Tag("long")
    @SuppressWarnings("FutureReturnValueIgnored") // Closing waits for the sends.
    void aMutationThatAnEarlierReleaseParkedIsCuredToo() {
        cql("CREATE TABLE $.t (k int PRIMARY KEY) WITH cdc = true");
        pipeline.start();
        pipeline.catchUp();
        pipeline.close();
        var position =
                new ChangePosition(pipeline.control(Heartbeat.class).get(0).node(), "CommitLog-7-1.log", 28);
        try (Topics topics = Topics.open(pipeline.settings());
                Producer<byte[], byte[]> producer = KafkaClients.producer(pipeline.settings())) {
            new Parked(Parked.Stage.AGENT, "a reason", pipeline.prefix, "t", position.toString(), Instant.EPOCH)
                    .records(
                            topics.names(),
                            topics.partitions(),
                            new ParkedPayload(position, new ParkedPayload.Undecoded(false)).toBytes())
                    .forEach(producer::send);
        }
        assertThat(replay()).isOne();

        pipeline.start();

        Pipeline.SOON.untilAsserted(() -> assertThat(pipeline.control(ControlRecord.Status.class))
                .anyMatch(
                        status -> status.generation() == 2 && status.snapshot().isDone()));
        Pipeline.SOON.until(() -> pipeline.parked().isEmpty());
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // Flushing and committing wait for the sends.
    void replaysWhatTheReconcilerParkedAndCommittedOnceAndDiscardsTheRest() {
        PipelineSettings settings = pipeline.configure("kafka.producer.transactional.id=" + pipeline.prefix);
        byte[] value = new byte[3 << 20];
        new Random(1).nextBytes(value);
        try (Topics topics = Topics.open(settings);
                Producer<byte[], byte[]> producer = KafkaClients.producer(settings)) {
            producer.initTransactions();
            for (String table : List.of("aborted", "t", "unwanted")) {
                var change = new ConsumerRecord<>(
                        topics.ensureChangeTopic(pipeline.prefix, table), 3, 7, new byte[] {1}, value);
                producer.beginTransaction();
                ParkedChange.records(topics.names(), topics.partitions(), change, "a reason", Instant.EPOCH)
                        .forEach(producer::send);
                producer.flush();
                if (table.equals("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        pipeline.configure();
        Pipeline.SOON.untilAsserted(() ->
                assertThat(pipeline.parked()).extracting(Parked::table).containsExactlyInAnyOrder("t", "unwanted"));

        assertThat(ParkedEntries.discard(AgentSettings.load(pipeline.config).pipeline(), pipeline.prefix + ".unwanted"))
                .isOne();
        assertThat(replay()).isZero();
        assertThat(replay()).isZero();
        assertThat(pipeline.records(pipeline.topic("t"))).singleElement().satisfies(record -> {
            assertThat(record.partition()).isEqualTo(3);
            assertThat(record.key()).containsExactly(1);
            assertThat(record.value()).isEqualTo(value);
        });
        assertThat(pipeline.records(pipeline.topic("unwanted"))).isEmpty();
    }

    @Test
    @Tag("long")
    void aChangeThatStaysParkedForDaysGivesWayToAResync() {
        cql("CREATE TABLE $.t (k int PRIMARY KEY, v text) WITH cdc = true");
        pipeline.start("max.event.bytes=10000");
        cql(
                "INSERT INTO $.t (k, v) VALUES (1, '" + "x".repeat(20_000) + "')",
                "DELETE FROM $.t WHERE k = 1",
                "INSERT INTO $.t (k) VALUES (2)");
        pipeline.catchUp();
        pipeline.close();
        Parked fresh = pipeline.parked().get(0);
        Parked old = new Parked(
                fresh.stage(),
                fresh.reason(),
                fresh.keyspace(),
                fresh.table(),
                fresh.origin(),
                fresh.time().minus(Duration.ofDays(5)));
        byte[] payload = pipeline.records(pipeline.prefix + "-parked").get(0).value();
        try (Topics topics = Topics.open(pipeline.settings());
                var producer = KafkaClients.producer(pipeline.settings())) {
            var unused = producer.send(
                    old.records(topics.names(), topics.partitions(), payload).get(0));
        }

        pipeline.start("max.event.bytes=10000");

        Pipeline.SOON.until(
                () -> pipeline.changes("t").stream().anyMatch(event -> event.snapshot() && event.generation() == 2));
        Pipeline.SOON.until(() -> pipeline.parked().isEmpty());
    }
}
