package io.tailrace.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every sink promises, on its real target. Each test has a keyspace of its own, with one table, {@code t}. */
public abstract class SinkContract {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final AtomicInteger KEYSPACES = new AtomicInteger();

    protected final String keyspace = "contract" + KEYSPACES.incrementAndGet();
    protected final Events events = table();

    private final List<Sink> sinks = new ArrayList<>();

    protected abstract SinkTask newTask();

    /** Where the target listens now, on loopback. */
    protected abstract int port();

    /** The settings for a target at that port. */
    protected abstract Map<String, String> settings(int port);

    /** The live rows of the test's table as JSON objects, read without the sink's code; none if there is no table. */
    protected abstract List<String> read() throws Exception;

    /** Stops the target and starts it again with its data. It may come back on another port. */
    protected abstract void restartTarget() throws Exception;

    @AfterEach
    void stopSinks() {
        sinks.forEach(Sink::close);
    }

    @Test
    void repeatedEventsChangeNothing() throws Exception {
        Topic topic = new Topic(events, 1).write(150);

        feed(
                sink(),
                topic.records().stream()
                        .flatMap(each -> Collections.nCopies(3, each).stream())
                        .toList(),
                20);

        assertRows(topic.rows());
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void shuffledEventsConverge(long seed) throws Exception {
        Topic topic = new Topic(events, seed).write(300);
        List<SinkRecord> shuffled = new ArrayList<>(topic.records());
        shuffled.addAll(topic.records());
        Collections.shuffle(shuffled, new Random(seed));

        feed(sink(), shuffled, 25);

        assertRows(topic.rows());
    }

    /** Monotonic: not even while the replay is under way. */
    @Test
    void aReplayFromOffsetZeroNeverShowsAnOlderRow() throws Exception {
        Topic topic = new Topic(events, 4).write(300);
        feed(sink(), topic.records(), 100);

        Sink replaying = sink();
        for (List<SinkRecord> batch : batches(topic.records(), 60)) {
            replaying.deliver(batch);
            assertRows(topic.rows());
        }
    }

    @ParameterizedTest(name = "bare tombstone: {0}")
    @ValueSource(booleans = {false, true})
    void oneVersionGoesAndComesBackAsReplaysSelectItOrNot(boolean bare) throws Exception {
        assumeFalse("history".equals(settings(port()).get("mode")), "a history keeps each version as it first got it");
        sink().put(events.upsert(8, 1, 1, "chosen"), events.upsert(8, 1, 2, "other"));

        sink().put(Events.deselected(bare ? events.tombstone(8, 1, 1) : events.delete(8, 1, 1, "chosen")));
        sink().put(events.upsert(7, 1, 1, "stale"));
        assertRows(List.of("1|2|other"));

        sink().put(events.upsert(8, 1, 1, "chosen"));
        assertRows(List.of("1|1|chosen", "1|2|other"));
    }

    @ParameterizedTest(name = "bare tombstone: {0}")
    @ValueSource(booleans = {false, true})
    void aStaleWriteDoesNotUndoADelete(boolean bare) throws Exception {
        sink().put(events.upsert(8, 1, 1, "first"));
        sink().put(
                        bare ? events.tombstone(10, 1, 1) : events.delete(10, 1, 1, "stale"),
                        bare ? events.tombstone(10, 1, 2) : events.delete(10, 1, 2, "never seen"));
        sink().put(
                        events.upsert(9, 1, 1, "stale"),
                        events.upsert(9, 1, 2, "never seen"),
                        events.upsert(9, 1, 3, "other"));
        assertRows(List.of("1|3|other"));

        sink().put(events.upsert(11, 1, 1, "back"));
        sink().put(events.tombstone(10, 1, 1));
        assertRows(List.of("1|1|back", "1|3|other"));
    }

    @Test
    void aRecreatedTopicWhoseOffsetsStartAgainIsFollowed() throws Exception {
        Topic topic = new Topic(events, 5).write(300);
        Sink sink = sink();
        feed(sink, topic.records(), 100);

        feed(sink, topic.recreate().write(60).records(), 100);

        assertRows(topic.rows());
    }

    @Test
    void aNewSinkIsBuiltFromACompactedTopicAlone() throws Exception {
        Topic topic = new Topic(events, 6).write(400);
        List<SinkRecord> compacted = topic.compacted();
        List<SinkRecord> tombstones =
                compacted.stream().filter(record -> record.value() == null).toList();
        assertThat(tombstones).isNotEmpty();
        Sink sink = sink();

        sink.put(tombstones.get(0)); // It may be the first that a sink hears of the table.
        feed(sink, compacted, 10);

        assertRows(topic.rows());
    }

    @Test
    void aSinkThatWasAwayLearnsOfDeletesFromBareTombstones() throws Exception {
        Topic topic = new Topic(events, 7).write(100);
        feed(sink(), topic.records(), 100);

        feed(sink(), topic.write(200).compacted(), 100);

        assertRows(topic.rows());
    }

    @ParameterizedTest(name = "deletes rewritten: {0}")
    @ValueSource(booleans = {false, true})
    void unwrappedRecordsConvergeToo(boolean rewrite) throws Exception {
        Topic topic = new Topic(events, 8).write(200);
        List<SinkRecord> flat = new ArrayList<>(topic.records());
        flat.replaceAll(record -> Events.unwrapped(record, rewrite));
        Collections.shuffle(flat, new Random(8));

        feed(sink(), flat, 25);

        assertRows(topic.rows());
    }

    @ParameterizedTest(name = "truncate.enabled: {0}")
    @ValueSource(booleans = {true, false})
    void aTruncateRemovesRowsUnlessTheSinkIsToKeepThem(boolean enabled) throws Exception {
        Map<String, String> settings = new HashMap<>(settings(port()));
        settings.put("truncate.enabled", String.valueOf(enabled));
        Sink sink = sink(settings, false);
        Events truncate = table().causedBy("truncate");
        sink.put(events.upsert(1, 1, 1, "a"), events.upsert(1, 2, 1, "b"), events.upsert(1, 5, 1, "e"));

        sink.put(
                events.upsert(1, 3, 1, "c"),
                events.tombstone(2, 1, 1),
                truncate.tombstone(2, 2, 1),
                truncate.delete(2, 3, 1, "c"),
                truncate.tombstone(2, 3, 1),
                table().causedBy("repair").tombstone(4, 5, 1),
                table().causedBy("snapshot").upsert(3, 4, 1, "reloaded"));

        assertRows(enabled ? List.of("4|1|reloaded") : List.of("2|1|b", "3|1|c", "4|1|reloaded", "5|1|e"));
    }

    /** Acknowledged first. The restart comes when half of the batch's bytes are on their way. */
    @Test
    void aTargetThatRestartsInTheMiddleOfABatchLosesNothing() throws Exception {
        try (Relay relay = new Relay(this::port)) {
            Map<String, String> settings = new HashMap<>(settings(relay.port()));
            settings.put("batch.size", "100");
            Sink sink = sink(settings, true);
            sink.deliver(wholeTable(1));
            long start = relay.sent();
            sink.deliver(wholeTable(2));
            FutureTask<Void> restart = new FutureTask<>(() -> {
                restartTarget();
                return null;
            });
            relay.after((relay.sent() - start) / 2, restart);

            sink.deliver(wholeTable(3));

            restart.get(90, TimeUnit.SECONDS);
            assertThat(sink.rejected).isEmpty();
            assertRows(IntStream.range(0, 500).mapToObj(p -> p + "|0|v3").toList());
        }
    }

    @Test
    void aLargeBatchOfNewRowsKeepsEveryCharacterOfItsText() throws Exception {
        List<String> texts = List.of("tab\there", "line\nbreak\r\n", "back\\slash\\", "\\N", "\n\\.\n", "", "é😀\"'");
        sink().put(IntStream.range(0, 140)
                .mapToObj(p -> events.upsert(1, p, 0, texts.get(p % texts.size())))
                .toList());

        assertRows(IntStream.range(0, 140)
                .mapToObj(p -> p + "|0|" + texts.get(p % texts.size()))
                .toList());
    }

    /** Monotonic and harmless, also where a sink takes a large batch of inserts to be new to the target. */
    @ParameterizedTest
    @ValueSource(strings = {"older", "newer", "deleted", "unfit"})
    void oneRowThatIsNotNewAmongManyThatAre(String kind) throws Exception {
        List<SinkRecord> batch = new ArrayList<>(wholeTable(5));
        List<String> expected = new ArrayList<>(
                IntStream.range(0, 500).mapToObj(p -> p + "|0|v5").toList());
        switch (kind) {
            case "older" -> sink().put(events.upsert(4, 250, 0, "v4"));
            case "newer" -> {
                sink().put(events.upsert(6, 250, 0, "v6"));
                expected.set(250, "250|0|v6");
            }
            case "deleted" -> {
                sink().put(events.tombstone(6, 250, 0));
                expected.remove(250);
            }
            default -> batch.add(unfit());
        }
        Sink sink = sink(settings(port()), true);

        sink.put(batch);

        assertRows(expected);
        assertThat(sink.rejected).hasSize(kind.equals("unfit") ? 1 : 0);
    }

    /** Harmless. */
    @Test
    void aRejectedRowLeavesTheRestOfItsBatchToLand() throws Exception {
        SinkRecord bad = unfit();
        Sink sink = sink(settings(port()), true);

        sink.put(events.upsert(1, 1, 1, "a"), bad, events.upsert(1, 3, 1, "b"), events.tombstone(1, 4, 1));

        assertRows(List.of("1|1|a", "3|1|b"));
        assertThat(sink.rejected).containsExactly(bad);
        assertThat(sink.reasons.get(0))
                .contains(keyspace + ".t", "clock", "Cassandra")
                .doesNotContain("secret", "987654");
        assertThat(sink.metric("rows-written-total")).isEqualTo(2);
        assertThat(sink.metric("rows-deleted-total")).isEqualTo(1);
        assertThat(sink.metric("records-rejected-total")).isEqualTo(1);
    }

    @Test
    void withoutADeadLetterQueueARejectedRowIsSetAsideAndItsEarlierVersionGoes() throws Exception {
        Sink sink = sink();
        sink.put(events.upsert(1, 2, 1, "earlier"));
        sink.put(unfit(), events.upsert(1, 1, 1, "a"));

        assertThat(sink.note().setAsideReason()).contains("clock").doesNotContain("secret");
        assertThat(sink.metric("rows-set-aside")).isOne();
        assertRows(List.of("1|1|a"));
    }

    /** Cassandra stores a time that is not within a day, and no target has a form for it. */
    private SinkRecord unfit() {
        return table().column("clock", Cql.type("time"), 2).upsert(3, 2, 1, "secret", -987654L);
    }

    private Events table() {
        return new Events(keyspace, "t").key("p", "int").key("c", "int").column("v", "text");
    }

    private List<SinkRecord> wholeTable(int version) {
        return IntStream.range(0, 500)
                .mapToObj(p -> events.upsert(version, p, 0, "v" + version))
                .toList();
    }

    protected final Sink sink() {
        return sink(settings(port()), false);
    }

    private Sink sink(Map<String, String> settings, boolean hasDeadLetterQueue) {
        sinks.add(new Sink(newTask(), settings, hasDeadLetterQueue));
        return sinks.get(sinks.size() - 1);
    }

    private static void feed(Sink sink, List<SinkRecord> records, int size) {
        batches(records, size).forEach(sink::deliver);
    }

    private static List<List<SinkRecord>> batches(List<SinkRecord> records, int size) {
        return IntStream.iterate(0, at -> at < records.size(), at -> at + size)
                .mapToObj(at -> records.subList(at, Math.min(at + size, records.size())))
                .toList();
    }

    private void assertRows(List<String> expected) throws Exception {
        List<String> found = new ArrayList<>();
        for (String text : read()) {
            JsonNode row = JSON.readTree(text);
            found.add(row.path("p").asText() + "|" + row.path("c").asText() + "|"
                    + row.path("v").asText());
        }
        assertThat(found).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    }
}
