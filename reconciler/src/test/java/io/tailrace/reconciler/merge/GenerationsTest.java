package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static io.tailrace.reconciler.merge.Writes.live;
import static io.tailrace.reconciler.merge.Writes.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.reconciler.resync.InputGaps;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** The rig checks throughout that each key's events are one chain, whichever generation they come from. */
class GenerationsTest {
    private static final long TRUNCATED = Generation.afterReset(1);
    private static final UUID PEER = new UUID(0, 2);

    private final Rig rig = new Rig();

    private static List<String> brief(List<RowEvent> events) {
        return events.stream()
                .map(event -> (event.before() == null ? "c" : event.after() == null ? "d" : "u") + " "
                        + event.cause().label())
                .toList();
    }

    /** <b>Convergent:</b> generations overtake each other at any point of the work on those before. */
    @Property(seed = "3", tries = 300)
    void theRowsAreThoseOfTheLastGenerationAlone(@ForAll long seed) {
        Random random = new Random(seed);
        Rig run = new Rig();
        run.millisPerEvent = 11;
        run.handsOver = true;
        long generation = 1;
        List<Change> changes = List.of();
        for (int life = 0; life < 4; life++) {
            generation = life == 0 ? 1 : random.nextBoolean() ? generation + 1 : Generation.afterReset(generation);
            changes = Stream.generate(() -> AnyOrderTest.change(random, 6, 6))
                    .limit(random.nextInt(25))
                    .toList();
            run.task.tables().learn(TABLE, generation);
            int completeAt = life == 3 || random.nextBoolean() ? random.nextInt(changes.size() + 1) : -1;
            for (int i = 0; i <= changes.size(); i++) {
                if (i == completeAt) {
                    run.promote();
                }
                if (i < changes.size()) {
                    run.apply(TABLE, generation, changes.get(i));
                }
                run.refusing ^= random.nextInt(8) == 0;
                if (random.nextInt(10) == 0) {
                    run.restart();
                } else if (random.nextInt(6) == 0) {
                    run.work(Duration.ofMillis(20));
                }
            }
        }
        run.millisPerEvent = 0;
        run.refusing = false;
        run.pass(2);
        run.settle();
        run.settle();
        assertThat(run.shown).isEqualTo(AnyOrderTest.select(changes, 6, run.millis / 1000));

        run.task.tables().learn(TABLE, Generation.afterDrop(generation));
        run.settle();
        assertThat(run.shown).isEmpty();
        assertThat(run.dataEntries()).isZero();
        assertThat(run.task.tables().all()).hasSize(1);
    }

    @Test
    void truncateCutsByArrivalAndALaggingNodeBringsNothingBack() {
        rig.apply(TABLE, update(1, 1, "v", live(9, 1)), update(2, 1, "v", live(9, 1)));
        rig.apply(TABLE, TRUNCATED, update(1, 1, "w", live(1, 2)));
        rig.apply(TABLE, update(3, 1, "v", live(9, 1)));
        rig.settle();
        assertThat(brief(rig.events)).containsExactly("c write", "c write", "d truncate", "c write", "d truncate");
        assertThat(rig.shown.values())
                .singleElement()
                .satisfies(row -> assertThat(row.values()).containsOnlyKeys("w"));
    }

    @Test
    void aResyncKeepsRowsWholeAndLetsWritesThrough() {
        rig.apply(TABLE, update(1, 1, "v", live(1, 1)), update(2, 1, "v", live(1, 1)));
        rig.events.clear();
        rig.apply(TABLE, 2, update(1, 1, "w", live(2, 2)));
        rig.settle();
        assertThat(rig.events)
                .singleElement()
                .satisfies(event -> assertThat(event.after().values()).containsOnlyKeys("v", "w"));

        rig.apply(TABLE, 2, update(1, 1, "v", live(1, 1)));
        rig.promote();
        rig.settle();
        assertThat(brief(rig.events)).as("only the unconfirmed row goes").containsExactly("u write", "d snapshot");
    }

    @Test
    void aTableThatWasMadeAgainNeverMixesWithTheOldOne() {
        TableDefinition reborn = new TableDefinition(
                TABLE.name(), new UUID(2, 2), Writes.table(true).columns(), List.of(), Set.of(), 0, 9);
        rig.apply(TABLE, update(1, 1, "v", live(5, 1)));
        rig.apply(reborn, TRUNCATED, update(1, 1, "w", live(2, 1)));
        rig.apply(TABLE, TRUNCATED, update(1, 1, "v", live(6, 1)));
        rig.settle();
        assertThat(brief(rig.events)).containsExactly("c write", "d truncate", "c write");
    }

    @Test
    void aTableThatIsMadeAgainUnderItsOldIdMayHaveAnotherKey() {
        TableDefinition reborn = new TableDefinition(
                TABLE.name(),
                TABLE.id(),
                List.of(
                        new Column("k", NativeType.TEXT, Column.Kind.PARTITION_KEY, 0, false, 9),
                        new Column("v", NativeType.INT, Column.Kind.REGULAR, -1, false, 9)),
                List.of(),
                Set.of(),
                0,
                9);
        rig.apply(TABLE, update(1, 1, "v", live(5, 1)));
        PartitionKey key = PartitionKey.of(List.of(ByteString.utf8("a")));
        rig.apply(reborn, TRUNCATED, new Change.RowChange(key, List.of(), Writes.cells("v", live(2, 1)), Row.EMPTY));
        rig.settle();
        assertThat(rig.task.tables().shown(TABLE.name()).definition()).isEqualTo(reborn);
        assertThat(rig.shown.values()).extracting(RowImage::key).containsExactly(key);
    }

    @Test
    void theDeletesOfOldRowsLackAColumnThatWasExcludedSince() {
        rig.schemaChanges = true;
        rig.apply(TABLE, update(1, 1, "v", live(5, 1)));
        rig.task.tables().learn(TABLE.excluding(Set.of("v")), TRUNCATED);
        rig.settle();
        assertThat(rig.events.get(1).before().values()).isEmpty();
    }

    @Test
    void aLostTopicGetsEveryRowAgainWhateverElseHappensMeanwhile() {
        IntStream.range(0, 600).forEach(p -> rig.apply(TABLE, update(p, 1, "v", live(1, 1))));
        rig.apply(TABLE, Writes.setStatic(1000, live(1, 1)));
        Map<List<Object>, RowImage> rows = Map.copyOf(rig.shown);
        rig.shown.clear();
        rig.events.clear();
        rig.millisPerEvent = 1;
        rig.task.emitAgain(TABLE.name());
        rig.work(Duration.ofMillis(50));
        assertThat(rig.task.isEmittingAgain(TABLE.name())).isTrue();

        rig.restart();
        IntStream.range(0, 600).forEach(p -> rig.apply(TABLE, 2, update(p, 1, "v", live(1, 1))));
        rig.apply(TABLE, 2, Writes.setStatic(1000, live(1, 1)));
        rig.promote();
        rig.settle();
        assertThat(rig.shown).isEqualTo(rows);
        assertThat(brief(rig.events)).hasSize(601).contains("c snapshot").allMatch(event -> event.startsWith("c "));
        assertThat(rig.task.isEmittingAgain(TABLE.name())).isFalse();
    }

    @Test
    void aForgottenTableLeavesNoStateAndNoEventAndMayComeBackMeanwhile() {
        rig.apply(TABLE, update(1, 1, "v", Writes.expiring(1, 10, 1)), Writes.deletePartition(2, 5));
        rig.apply(TABLE, 2, update(1, 1, "w", live(1, 1)));
        rig.refusing = true;
        rig.apply(TABLE, 2, update(3, 1, "w", live(1, 1)));
        rig.refusing = false;
        report(Rig.NODE, 2, SnapshotStatus.running(1, 0));
        rig.events.clear();
        rig.shown.clear();

        rig.task.forget(TABLE.name());
        rig.restart();
        assertThat(rig.task.tables().generations(TABLE.name())).isEmpty();
        rig.apply(TABLE, 3, update(2, 1, "v", live(1, 1)));
        rig.pass(100);
        rig.settle();
        assertThat(brief(rig.events)).containsExactly("c write");

        rig.task.forget(TABLE.name());
        rig.settle();
        assertThat(rig.state).containsOnlyKeys(StoreKeys.META, StoreKeys.MEMBERS, StoreKeys.PROGRESS);
    }

    @Test
    void aDeleteThatIsRefusedIsTriedAgain() {
        rig.apply(TABLE, update(1, 1, "v", live(1, 1)));
        rig.refusing = true;
        rig.task.tables().learn(TABLE, TRUNCATED);
        rig.settle();
        assertThat(rig.deferred).isNotEmpty();
        rig.refusing = false;
        rig.settle();
        assertThat(rig.shown).isEmpty();
    }

    @Test
    void aSnapshotIsCompleteWhenEveryNodeInTheRingHasFinishedAndAllOfItIsRead() {
        rig.relay.take(new Heartbeat(Rig.NODE, rig.millis, rig.millis, Set.of(PEER)));
        report(Rig.NODE, 2, SnapshotStatus.done(List.of(7L)));
        report(PEER, 1, SnapshotStatus.done(List.of()));
        assertThat(isComplete(7)).as("a node has not joined").isFalse();
        report(PEER, 2, SnapshotStatus.failed("no JMX"));
        assertThat(isComplete(7)).as("a node has failed").isFalse();

        rig.restart();
        assertThat(isComplete(7)).as("the ring is unknown").isFalse();
        rig.heartbeat();
        assertThat(isComplete(6)).as("an event is unread").isFalse();
        assertThat(isComplete(7)).as("the other node has left").isTrue();
    }

    @Test
    void tombstonesOutlastARunningSnapshot() {
        rig.apply(TABLE, Writes.deletePartition(1, 5), update(2, 1, "v", Cell.tombstone(5, Rig.START)));
        report(Rig.NODE, 1, SnapshotStatus.running(1, 0));
        rig.pass(10 * Rig.HORIZON.toSeconds());
        rig.apply(TABLE, update(1, 1, "v", live(4, 1)), update(2, 1, "v", live(4, 1)));
        assertThat(rig.events).isEmpty();

        report(Rig.NODE, 1, SnapshotStatus.done(List.of()));
        rig.pass(10 * Rig.HORIZON.toSeconds());
        assertThat(rig.dataEntries()).as("the report alone").isOne();
    }

    @Test
    void changesThatExpiredAreReportedOnceWhateverWasCommitted() {
        InputGaps gaps = gapsOf(rig, Map.of(), Map.of("a", 0L));
        assertThat(Stream.of(0, 1, 3, 4).map(offset -> gaps.isGapBefore("a", offset)))
                .containsExactly(false, false, true, false);
        gaps.save();
        assertThat(gapsOf(rig, Map.of("a", 5L), Map.of("a", 5L)).takeExpired()).isEmpty();
        assertThat(gapsOf(rig, Map.of("a", 9L), Map.of("a", 9L)).takeExpired()).contains("a");

        InputGaps restarted = gapsOf(rig, Map.of("a", 5L), Map.of("a", 9L));
        assertThat(restarted.takeExpired()).isEmpty();
        assertThat(restarted.isGapBefore("a", 9)).isFalse();
        restarted.compare(Map.of("a", 11L));
        assertThat(restarted.takeExpired()).contains("a");
    }

    @Test
    void aTopicThatWasMadeAgainWhileNobodyReadIsReportedOnce() {
        InputGaps gaps = gapsOf(rig, Map.of(), Map.of("a", 0L));
        assertThat(gaps.isGapBefore("a", 0)).isFalse();
        gaps.save();

        assertThat(gapsOf(rig, Map.of("a", 1L), Map.of("a", 0L)).takeExpired()).isEmpty();
        assertThat(gapsOf(rig, Map.of(), Map.of("a", 0L)).takeExpired()).contains("a");
        assertThat(gapsOf(rig, Map.of(), Map.of("a", 0L)).takeExpired()).isEmpty();
    }

    private void report(UUID node, long generation, SnapshotStatus snapshot) {
        rig.task.snapshots().take(new ControlRecord.Status(node, TABLE, generation, snapshot), 0);
    }

    private boolean isComplete(long nextOffset) {
        return rig.task.snapshots().isComplete(TABLE.name(), 2, nextOffset);
    }

    private static InputGaps gapsOf(Store store, Map<String, Long> committed, Map<String, Long> beginnings) {
        InputGaps gaps = new InputGaps(store);
        beginnings.forEach((topic, beginning) -> gaps.open(topic, Uuid.ONE_UUID, beginning, committed.get(topic)));
        return gaps;
    }
}
