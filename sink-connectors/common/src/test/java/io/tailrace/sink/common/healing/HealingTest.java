package io.tailrace.sink.common.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.HealingContract;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract in memory, and the faults that are hard to bring about in a real target. */
class HealingTest extends HealingContract {
    private static final Duration NOTICE = Duration.ofSeconds(30);

    private final MemoryTarget target = new MemoryTarget();
    private final String place = keyspace + ".t";

    @Override
    protected SinkTask newTask() {
        return target.newTask();
    }

    @Override
    protected int port() {
        return 0;
    }

    @Override
    protected Map<String, String> settings(int port) {
        return Map.of();
    }

    @Override
    protected List<String> read() {
        return target.rows(place);
    }

    @Override
    protected void wipe() {
        target.drop(place);
    }

    @Override
    protected AutoCloseable block() {
        target.blocked.add(place);
        return target.blocked::clear;
    }

    @ParameterizedTest(name = "older than the topic's deletes: {0}")
    @ValueSource(booleans = {false, true})
    void aRestoredBackupIsBroughtUpToDate(boolean isOld) throws Exception {
        sink.runFor(NOTICE);
        MemoryTarget.Backup backup = target.backUp();
        upsert(50, "second");
        delete(51);
        sink.runFor(NOTICE);
        if (isOld) {
            missDeletes(0);
            sink.runFor(NOTICE);
        }
        long writes = target.writes;
        target.restore(backup);
        sink.runFor(NOTICE);

        assertSettlesEqual();
        assertThat(target.writes - writes > 2).as("a replay from the start").isEqualTo(isOld);
    }

    @Test
    void writesThatACrashTakesBackAreRepeatedThoughThePositionIsUnchanged() throws Exception {
        sink.rebalance();
        sink.turn();
        MemoryTarget.Backup backup = target.backUp();
        upsert(1, "lost in the crash");
        sink.turn();
        target.isAway = () -> true;
        sink.runUntil(() -> assertThat(sink.note(topic).blocked()).contains("away"));
        target.restore(backup);
        target.isAway = () -> false;

        assertSettlesEqual();
    }

    @Test
    void aTableThatIsRestoredAloneAfterItsTopicWasEmptiedIsSwept() throws Exception {
        MemoryTarget.Backup backup = target.backUp();
        missDeletes(90);
        wipe();
        sink.runFor(NOTICE);
        assertSettlesEqual();

        target.restoreTable(backup, place);
        sink.runFor(NOTICE);

        assertSettlesEqual();
    }

    @Test
    void aKeyThatDoesNotFitCostsTheOtherRowsOfItsBatchNothingInASweep() {
        String times = "cdc-rows." + keyspace + ".times";
        Events table = new Events(keyspace, "times").key("at", "time");
        sink.close();
        broker.create(times, 1);
        broker.append(table.upsert(1, -5L), table.upsert(1, 5L), table.upsert(1, 6L));
        sink = start(Map.of());
        sink.settle();
        sink.close();

        broker.forget(keyspace);
        sink = start(Map.of());
        sink.settle();
        assertThat(target.rows(keyspace + ".times")).hasSize(2);
        assertThat(sink.note(times).setAside()).isOne();

        broker.append(table.tombstone(2, -5L));
        sink.settle();
        assertThat(sink.note(times)).isEqualTo(SinkNote.NONE);
    }

    @Test
    void removedOffsetsStartAReplayWithASweep() throws Exception {
        sink.close();
        IntStream.range(0, 5).forEach(this::delete);
        broker.compact(topic);
        broker.forget(keyspace);
        sink = start(Map.of());

        assertSettlesEqual();
        sink.runFor(NOTICE);
        assertThat(target.keys())
                .filteredOn(key -> !key.startsWith("watermark"))
                .as("the topic's, its partitions' and its place's")
                .hasSize(5);
    }

    @ParameterizedTest(name = "{0} rows")
    @ValueSource(ints = {7, 3 * SetAsideRows.LISTED + 3000})
    void setAsideRowsLandOnceTheTargetTakesThem(int rows) throws Exception {
        sink.close();
        sink = start(Map.of("consumer.override.max.poll.records", rows > 100 ? "5000" : "3"));
        target.refuses = json -> json.contains("refused");
        for (int p = 0; p < rows; p++) {
            upsert(2 * p, "refused");
            upsert(1, "fits " + p);
        }
        sink.runUntil(() -> assertThat(sink.note(topic).setAside()).isEqualTo(rows));
        assertThat(read()).noneMatch(row -> row.contains("\"p\":0,"));

        target.refuses = json -> false;
        sink.runUntil(() -> assertThat(sink.note(topic).setAside()).isZero());
        sink.settle();
        assertThat(read()).filteredOn(row -> row.contains("refused")).hasSize(rows);
    }

    @Test
    void aForeignRecordIsSetAsideUntilCompactionRemovesIt() throws Exception {
        broker.append(new SinkRecord(topic, 0, Schema.STRING_SCHEMA, "stray", null, null, 0));
        upsert(1, "second");
        assertSettlesEqual();
        assertThat(sink.note(topic).setAsideReason()).contains("not a row event");

        broker.compact(topic);
        sink.runUntil(() -> assertThat(sink.note(topic)).isEqualTo(SinkNote.NONE));
    }

    @Test
    void deletesThatWereRemovedFromTheStartOfTheLogAreMadeUpFor() throws Exception {
        sink.close();
        IntStream.range(0, 5).forEach(this::delete);
        broker.deleteRecords(topic);
        IntStream.range(5, 90).forEach(p -> upsert(p, "refilled"));

        sink = start(Map.of());

        assertSettlesEqual();
    }

    @Test
    void theRowsThatAnotherTaskHasJustWrittenStartNoReplay() {
        Events table = new Events(keyspace, "late").key("p", "int");
        String late = "cdc-rows." + keyspace + ".late";
        broker.create(late, 2);
        sink.rebalance();
        sink.settle();
        // The table is there and empty. While one task looks into it, the other records it and writes.
        target.create(keyspace + ".late");
        target.beforeLookingForRows = () -> {
            target.beforeLookingForRows = () -> {};
            sink.turnOthers();
        };
        long writes = target.writes;

        IntStream.range(0, 10).forEach(p -> broker.append(table.upsert(1, p)));
        sink.settle();

        assertThat(target.writes - writes).isEqualTo(10);
    }

    @ParameterizedTest(name = "then emptied: {0}")
    @ValueSource(booleans = {false, true})
    void rowsThatAnUnknownTransformKeepsFromBeingSweptAreReported(boolean isEmptied) throws Exception {
        Map<String, String> settings =
                new HashMap<>(Map.of("transforms", "own", "transforms.own.type", "com.example.Own"));
        sink.close();
        sink = start(settings);
        sink.runFor(NOTICE);
        assertSettlesEqual();

        sink.close();
        missDeletes(10);
        sink = start(settings);
        sink.runUntil(() -> assertThat(sink.note(topic).blocked()).contains(place, "transform own"));
        sink.close();
        sink = start(settings);
        upsert(20, "flows");
        sink.runFor(NOTICE);
        assertThat(sink.note(topic).blocked()).contains("transform own");
        assertThat(sink.note(topic).replaying()).isEmpty();
        assertThat(read()).hasSize(90).anyMatch(row -> row.contains("flows"));

        if (isEmptied) {
            wipe();
        } else {
            sink.close();
            settings.put("truncate.enabled", "false");
            sink = start(settings);
        }
        sink.runFor(NOTICE);
        sink.settle();
        assertThat(read()).hasSize(isEmptied ? 80 : 90);
    }

    @Test
    void aReplayThatCanReadNoRecordRemovesNoRow() {
        sink.close();
        broker.create(topic, 3);
        broker.append(new SinkRecord(topic, 0, Schema.BYTES_SCHEMA, new byte[1], null, null, 0));
        sink = start(Map.of());

        sink.runUntil(() -> assertThat(sink.note(topic).blocked()).contains("none is removed"));
        assertThat(read()).hasSize(90);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void anyMixOfFaultsEndsEqual(long seed) throws Exception {
        Random random = new Random(seed);
        Random outages = new Random(seed);
        Map<String, String> settings = Map.of("consumer.override.max.poll.records", seed % 2 == 0 ? "7" : "500");
        MemoryTarget.Backup backup = target.backUp();
        target.isAway = () -> outages.nextInt(60) == 0;
        for (int step = 0; step < 400; step++) {
            switch (random.nextInt(60)) {
                case 0 -> wipe();
                case 1 -> backup = target.backUp();
                case 2 -> restoreWithBrokenConnections(backup);
                case 3, 4 -> sink.rebalance();
                case 5 -> {
                    sink.kill();
                    sink = start(settings);
                }
                case 6 -> missDeletes(20);
                case 7 -> target.blocked.add(place);
                case 8, 9, 10 -> target.blocked.clear();
                case 11 -> target.refuses = json -> json.hashCode() % 9 == 0;
                case 12 -> IntStream.range(100, 3700).forEach(p -> upsert(p, "bulk"));
                case 13, 14, 15, 16, 17, 18, 19 -> delete(random.nextInt(120));
                default -> upsert(random.nextInt(120), "step " + step);
            }
            sink.turn();
        }
        target.isAway = () -> false;
        target.refuses = json -> false;
        target.blocked.clear();

        // A replay that was under way when deletes were missed is followed by another.
        for (int replay = 0; replay < 3; replay++) {
            sink.runFor(NOTICE);
            sink.runUntil(() -> assertThat(sink.note(topic)).isEqualTo(SinkNote.NONE));
        }
        assertSettlesEqual();
    }

    private void restoreWithBrokenConnections(MemoryTarget.Backup backup) {
        BooleanSupplier usual = target.isAway;
        target.isAway = () -> true;
        sink.runFor(Duration.ofSeconds(11));
        target.restore(backup);
        target.isAway = usual;
    }

    @Override
    protected String readWatermark() {
        return target.watermark(keyspace + ".t");
    }
}
