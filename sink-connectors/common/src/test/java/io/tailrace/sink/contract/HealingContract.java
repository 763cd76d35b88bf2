package io.tailrace.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How every mirror heals itself, on its real target. Each test has a keyspace of its own, with the table {@code t}, whose topic
 * has three partitions for two tasks.
 */
public abstract class HealingContract {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final AtomicInteger KEYSPACES = new AtomicInteger();
    private static final Duration NOTICE = Duration.ofSeconds(30);
    private static final int ROWS = 90;

    protected final String keyspace = "healing" + KEYSPACES.incrementAndGet();
    protected final String topic = "cdc-rows." + keyspace + ".t";
    protected final Broker broker = new Broker();
    private final Map<Integer, String> source = new TreeMap<>();
    private final List<Connector> connectors = new ArrayList<>();
    private long version = 1_800_000_000_000_000L;
    protected Connector sink;

    protected abstract SinkTask newTask();

    /** Where the target listens now, on loopback. */
    protected abstract int port();

    protected abstract Map<String, String> settings(int port);

    /** The live rows of the test's table as JSON objects, read without the sink's code; none if there is no table. */
    protected abstract List<String> read() throws Exception;

    /** The watermark of the test's table, read from its documented place without the sink's code; null if there is none. */
    protected abstract String readWatermark() throws Exception;

    /** Loses the test's table, as an operator's mistake would. */
    protected abstract void wipe() throws Exception;

    /** Keeps the test's table, and no other, from being written. Null if the target cannot. */
    protected abstract AutoCloseable block() throws Exception;

    @BeforeEach
    void fill() throws Exception {
        broker.create(topic, 3);
        broker.publishWatermarks();
        IntStream.range(0, ROWS).forEach(p -> upsert(p, "first"));
        sink = start(Map.of());
        assertSettlesEqual();
    }

    @AfterEach
    void stopConnectors() {
        connectors.forEach(Connector::kill);
    }

    @ParameterizedTest(name = "with a write just after: {0}")
    @ValueSource(booleans = {false, true})
    void aWipedTargetIsFilledAgain(boolean writes) throws Exception {
        wipe();
        if (writes) {
            upsert(1, "second");
        }
        sink.runFor(NOTICE);

        assertSettlesEqual();
    }

    @Test
    void aTargetThatIsWipedWhileTheSinkIsStoppedIsFilledAgain() throws Exception {
        sink.close();
        wipe();
        sink = start(Map.of());

        assertSettlesEqual();
    }

    @Test
    void anIdleTablesWatermarkAdvances() throws Exception {
        sink.runFor(Duration.ofSeconds(10));

        assertThat(watermark()).isBetween(broker.millis() - 1500, broker.millis());
    }

    @ParameterizedTest(name = "in polls of {0}")
    @ValueSource(ints = {20, 500})
    void aWatermarkNeverComesBeforeItsRows(int poll) throws Exception {
        sink.close();
        sink = start(Map.of("consumer.override.max.poll.records", "" + poll));
        sink.settle();
        long written = broker.millis();
        IntStream.range(ROWS, ROWS + 12 * poll).forEach(p -> upsert(p, "backlog"));
        delete(1);

        runUntilWatermarkPasses(written);
    }

    @Test
    void aWatermarkIsWithdrawnUntilAWipedTargetIsWholeAgain() throws Exception {
        IntStream.range(ROWS, 1200).forEach(p -> upsert(p, "more"));
        assertSettlesEqual();
        wipe();

        sink.runUntil(() -> assertThat(watermark()).isZero());

        runUntilWatermarkPasses(0);
    }

    @Test
    void aWatermarkStandsStillThroughAReplayOverIntactRows() throws Exception {
        sink.runFor(Duration.ofSeconds(2));
        sink.close();
        long before = watermark();
        missDeletes(10);
        sink = start(Map.of());

        sink.turn();
        sink.runUntil(() -> assertThat(sink.note(topic).replaying() + (watermark() > before ? "advanced" : ""))
                .isNotEmpty());

        assertThat(watermark()).isEqualTo(before).isPositive();
        runUntilWatermarkPasses(before + 1000);
    }

    /** The first watermark after that time must find every row. */
    private void runUntilWatermarkPasses(long time) throws Exception {
        sink.runUntil(() -> assertThat(watermark()).isGreaterThan(time));
        assertThat(Set.copyOf(rows())).isEqualTo(Set.copyOf(expected()));
    }

    protected final long watermark() throws Exception {
        String text = readWatermark();
        return text == null ? 0 : OffsetDateTime.parse(text).toInstant().toEpochMilli();
    }

    @Test
    void aRestartReplaysNothing() {
        sink.close();
        broker.pass(Duration.ofHours(23));
        delete(1);
        sink = start(Map.of());

        for (int turn = 0; turn < 40; turn++) {
            sink.turn();
            assertThat(sink.note(topic)).isEqualTo(SinkNote.NONE);
        }
    }

    @Test
    void deletesThatKafkaHasForgottenAreMadeUpForWhileOtherRowsAreWritten() throws Exception {
        sink.close();
        missDeletes(ROWS / 3);
        sink = start(Map.of());

        AtomicInteger next = new AtomicInteger(ROWS);
        sink.runUntil(() -> {
            upsert(next.getAndIncrement(), "meanwhile");
            List<String> rows = rows();
            if (!rows.containsAll(expected().subList(0, ROWS - ROWS / 3))) {
                throw new IllegalStateException("A reader has missed a row");
            }
            assertThat(rows).noneMatch(row -> row.startsWith("0|"));
        });
        assertSettlesEqual();
    }

    @Test
    void aTopicThatHasLostEveryRowEmptiesItsTable() throws Exception {
        sink.close();
        missDeletes(ROWS);
        sink = start(Map.of());
        sink.runFor(NOTICE);

        assertSettlesEqual();
    }

    @Test
    void aTopicThatIsMadeAgainIsSweptOnlyOnceItIsWhole() throws Exception {
        List<String> before = expected();
        broker.create(topic, 4);
        broker.content(topic, Content.PARTIAL);
        source.clear();
        sink.rebalance();
        IntStream.range(0, 10).forEach(p -> upsert(p, "first"));
        sink.runFor(NOTICE);
        assertThat(rows()).containsExactlyInAnyOrderElementsOf(before);
        assertThat(sink.note(topic).replaying()).contains("made again");

        IntStream.range(10, 60).forEach(p -> upsert(p, "refilled"));
        broker.content(topic, Content.WHOLE);
        assertSettlesEqual();
    }

    /** So is one that the released version wrote. */
    @Test
    void aTargetWithNoPositionIsTakenOverAndSwept() throws Exception {
        sink.close();
        try (Sink unrecorded = new Sink(newTask(), settings(port()), false)) {
            unrecorded.put(table("t").upsert(version++, 999, 0, "deleted long ago"));
        }
        broker.committed.put("other-" + keyspace, new HashMap<>(broker.committed.get(keyspace)));
        sink = start(Map.of("name", "other-" + keyspace));

        assertSettlesEqual();
    }

    @Test
    void aTargetThatIsToKeepRowsIsNeverSwept() throws Exception {
        List<String> before = expected();
        sink.close();
        missDeletes(10);
        sink = start(Map.of("truncate.enabled", "false"));
        sink.runFor(NOTICE);
        sink.settle();

        assertThat(rows()).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void theRowsOfAnotherTopicInTheSamePlaceAreLeftAlone() throws Exception {
        Broker other = new Broker();
        other.create(topic, 1);
        other.append(table("t").upsert(version++, 999, 0, "theirs"));
        Map<String, String> settings = new HashMap<>(settings(port()));
        settings.put("name", "other-" + keyspace);
        try (Connector second = new Connector(other, this::newTask, settings)) {
            second.settle();
        }
        source.put(999, "theirs");

        assertThat(rows()).containsExactlyInAnyOrderElementsOf(expected());
    }

    @ParameterizedTest(name = "then deleted: {0}")
    @ValueSource(booleans = {false, true})
    void aRowThatDoesNotFitIsSetAsideUntilItChanges(boolean isDeleted) throws Exception {
        broker.append(table("t").column("clock", Cql.type("time"), 2).upsert(version++, 7, 0, "secret", -987654L));
        source.remove(7);
        upsert(8, "second");
        assertSettlesEqual();
        sink.close();
        sink = start(Map.of());
        sink.runFor(NOTICE);

        assertThat(sink.note(topic).setAside()).isOne();
        assertThat(sink.note(topic).setAsideReason()).contains("clock").doesNotContain("secret", "987654");
        if (isDeleted) {
            delete(7);
        } else {
            upsert(7, "corrected");
        }
        assertSettlesEqual();
        assertThat(sink.note(topic)).isEqualTo(SinkNote.NONE);
    }

    @Test
    void aBlockedTableWaitsAloneAndGoesOnByItself() throws Exception {
        String free = "cdc-rows." + keyspace + ".u";
        broker.create(free, 2);
        sink.rebalance();
        try (AutoCloseable block = block()) {
            assumeTrue(block != null, "The target cannot block one table");
            long blockedAt = broker.millis();
            upsert(1, "second");
            delete(2);
            sink.runUntil(() -> assertThat(sink.note(topic).blocked()).isNotEmpty());
            IntStream.range(0, 10).forEach(p -> broker.append(table("u").upsert(version++, p, 0, "free")));
            sink.runUntil(() -> assertThat(sink.hasCommitted(free)).isTrue());
            assertThat(sink.hasCommitted(topic)).isFalse();
            assertThat(watermark()).isLessThanOrEqualTo(blockedAt);
            assertThat(sink.note(free).blocked()).isEmpty();
        }

        assertSettlesEqual();
    }

    /** Two large polls of inserts are under way at once, and learn of the block one after the other. */
    @Test
    void aBacklogThatMeetsABlockLosesNoRow() throws Exception {
        sink.close();
        sink = start(Map.of("consumer.override.max.poll.records", "500"));
        sink.settle();
        try (AutoCloseable block = block()) {
            assumeTrue(block != null, "The target cannot block one table");
            IntStream.range(ROWS, 6000).forEach(p -> upsert(p, "backlog"));
            sink.runUntil(() -> assertThat(sink.note(topic).blocked()).isNotEmpty());
            sink.runFor(Duration.ofSeconds(2));
        }

        assertSettlesEqual();
    }

    protected final Connector start(Map<String, String> changes) {
        Map<String, String> settings = new HashMap<>(settings(port()));
        settings.put("name", keyspace);
        settings.putAll(changes);
        connectors.add(new Connector(broker, this::newTask, settings));
        return connectors.get(connectors.size() - 1);
    }

    protected final void upsert(int p, String v) {
        broker.append(table("t").upsert(version++, p, 0, v));
        source.put(p, v);
    }

    protected final void delete(int p) {
        broker.append(
                table("t").delete(version, p, 0, source.remove(p)), table("t").tombstone(version++, p, 0));
    }

    /** Deletes the first rows, and lets Kafka forget that. */
    protected final void missDeletes(int rows) {
        IntStream.range(0, rows).forEach(this::delete);
        broker.pass(Duration.ofHours(25));
        broker.compact(topic);
    }

    protected final void assertSettlesEqual() throws Exception {
        sink.settle();
        Set<String> rows = Set.copyOf(rows());
        Set<String> expected = Set.copyOf(expected());
        assertThat(expected.stream().filter(row -> !rows.contains(row)))
                .as("missing rows")
                .isEmpty();
        assertThat(rows.stream().filter(row -> !expected.contains(row)))
                .as("extra rows")
                .isEmpty();
    }

    private Events table(String name) {
        return new Events(keyspace, name).key("p", "int").key("c", "int").column("v", "text");
    }

    private List<String> expected() {
        return source.entrySet().stream()
                .map(row -> row.getKey() + "|" + row.getValue())
                .toList();
    }

    private List<String> rows() throws Exception {
        List<String> rows = new ArrayList<>();
        for (String text : read()) {
            JsonNode row = JSON.readTree(text);
            rows.add(row.path("p").asText() + "|" + row.path("v").asText());
        }
        return rows;
    }
}
