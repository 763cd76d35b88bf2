package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static io.tailrace.reconciler.merge.Writes.deletePartition;
import static io.tailrace.reconciler.merge.Writes.expiring;
import static io.tailrace.reconciler.merge.Writes.live;
import static io.tailrace.reconciler.merge.Writes.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.reconciler.ReconcilerSettings;
import io.tailrace.reconciler.process.TaskGauges;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.Scrape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Expiry and purging. */
class TimeTest {
    private static final long HORIZON = Rig.HORIZON.toSeconds();
    private static final UUID PEER = new UUID(0, 2);

    private final Rig rig = new Rig();

    @Test
    void anExpiryIsEmittedInItsSecondAlsoAfterARestartAndCostsWhatExpires() {
        IntStream.range(0, 5000).forEach(p -> rig.apply(TABLE, update(p, 1, "v", expiring(1, p == 0 ? 10 : 500, 1))));
        rig.events.clear();
        rig.restart();
        rig.pass(9);
        assertThat(rig.events).isEmpty();
        rig.reads = 0;
        rig.pass(1);
        assertThat(rig.events).extracting(RowEvent::cause).containsExactly(Cause.TTL);
        assertThat(rig.reads).isLessThan(100);
    }

    @Test
    void whileTheAgentIsOutNoRenewedRowGoesAndEachShortLivedOneShows() {
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)));
        rig.millis += 86_400_000;
        rig.restart();
        rig.hear(new Heartbeat(Rig.NODE, rig.millis, 0, Set.of()));
        rig.work(Duration.ofSeconds(1));
        rig.apply(TABLE, update(1, 1, "v", live(2, 1)), update(2, 1, "v", expiring(1, 20, 1)));
        assertThat(rig.shown).hasSize(2);

        rig.pass(0);
        assertThat(rig.events).extracting(RowEvent::cause).containsExactly(Cause.WRITE, Cause.WRITE, Cause.TTL);
    }

    @Test
    void aHeartbeatCountsOnlyOnceTheChangesBeforeItAreRead() {
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)), update(2, 1, "v", expiring(1, 10, 1)));
        rig.end = 5;
        rig.pass(100);
        rig.apply(TABLE, update(1, 1, "v", live(2, 1)));
        assertThat(rig.events).hasSize(2);

        rig.next = 5;
        rig.end = 9;
        rig.timeTracker.work();
        rig.work(Duration.ofSeconds(1));
        assertThat(rig.shown)
                .as("what came after the heartbeat is not waited for")
                .hasSize(1);
        assertThat(rig.task.times().completeUntil(TABLE.name())).isEqualTo(rig.millis);
    }

    @Test
    void aSilentAgentHoldsTimeBackUntilItsNodeIsDown() {
        rig.apply(TABLE, deletePartition(1, 5), update(2, 1, "v", expiring(1, 10, 1)));
        rig.millis += 2 * HORIZON * 1000;
        rig.hear(new Heartbeat(Rig.NODE, rig.millis, rig.millis, Set.of(PEER)));
        rig.work(Duration.ofSeconds(1));
        rig.apply(TABLE, update(1, 1, "v", live(4, 1)));
        assertThat(rig.events).hasSize(1);
        assertThat(gauges())
                .contains(
                        "tailrace_reconciler_table_time_lag_seconds{keyspace=\"k\",table=\"t\",waits_for=\"input\"} 2000",
                        "tailrace_reconciler_node_time_lag_seconds{node=\"" + PEER + "\"} 2000",
                        "tailrace_reconciler_node_time_lag_seconds{node=\"" + Rig.NODE + "\"} 0");

        rig.millis += 1000;
        rig.hear(new Heartbeat(
                Rig.NODE, rig.millis, rig.millis, Set.of(PEER), Set.of(PEER), RecentWrites.UNKNOWN, null));
        rig.work(Duration.ofSeconds(1));
        assertThat(rig.shown).isEmpty();
        assertThat(gauges()).noneMatch(line -> line.contains(PEER.toString()));
    }

    @Test
    void aStoppedTableIsFrozenUntilItsResyncIsWholeAndHoldsNoOtherBack() {
        TableDefinition other = new TableDefinition(
                new TableName("k", "other"), new UUID(2, 2), TABLE.columns(), List.of(), Set.of(), 0, 1);
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)), update(2, 1, "v", expiring(1, 10, 1)));
        rig.apply(other, update(3, 1, "v", expiring(1, 10, 1)));
        report(1, SnapshotStatus.waiting(""), new CaptureStop(CaptureStop.Kind.OFF, ""));
        rig.restart();
        rig.pass(100);
        assertThat(rig.shown).hasSize(2);
        assertThat(gauges()).anyMatch(line -> line.endsWith("table=\"t\",waits_for=\"stopped\"} 100"));

        report(2, SnapshotStatus.running(1, 0), null);
        rig.pass(100);
        rig.apply(TABLE, 2, update(1, 1, "v", live(2, 1)));
        report(2, SnapshotStatus.done(List.of()), null);
        rig.pass(100);
        assertThat(rig.shown).hasSize(2);

        rig.promote();
        rig.settle();
        assertThat(rig.shown.values()).extracting(RowImage::key).containsExactly(Writes.key(1));
        assertThat(rig.events).as("the renewed row never went").hasSize(5);
    }

    @Test
    void aFirstSnapshotShowsNothingThatHadExpiredAndTimeBeginsWhenAllOfItIsRead() {
        rig.pass(100);
        report(1, SnapshotStatus.running(1, 0), null);
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)), update(2, 1, "v", expiring(1, 150, 1)));
        report(1, SnapshotStatus.done(List.of(7L)), null);
        rig.pass(100);
        assertThat(rig.shown).hasSize(1);
        assertThat(rig.task.times().completeUntil(TABLE.name())).isZero();

        rig.next = 7;
        rig.pass(1);
        assertThat(rig.shown).isEmpty();
    }

    @Test
    void aNodesClockThatIsAheadExpiresNothingEarlyAndLeavesNoTrace() {
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)));
        rig.hear(new Heartbeat(Rig.NODE, rig.millis * 2, rig.millis * 2, Set.of()));
        rig.millis += 1000;
        rig.heartbeat();
        rig.millis += 100_000;
        rig.timeTracker.work();
        rig.work(Duration.ofSeconds(1));
        assertThat(rig.shown).hasSize(1);
    }

    @Test
    void aDeniedSchemaHoldsItsTablesTimeUntilItCanBeHad() {
        rig.apply(TABLE, update(1, 1, "v", expiring(1, 10, 1)));
        rig.task.denials().denied(TABLE.name(), 7);
        rig.restart();
        rig.pass(100);
        assertThat(rig.shown).hasSize(1);
        assertThat(rig.task.denials().takeLifted(id -> id != 7)).isEmpty();
        rig.pass(5);
        assertThat(rig.task.denials().takeLifted(id -> id == 7)).containsExactly(TABLE.name());
        rig.pass(1);
        assertThat(rig.shown).isEmpty();
    }

    @Test
    void theSettingThatLimitedTheWaitIsRefusedWithItsReason(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("r.properties"), "state.dir=s\nexpiry.max.hold.ms=5\n");
        assertThatThrownBy(() -> ReconcilerSettings.load(file))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("line 2", "expiry.max.hold.ms", "expiry waits", "Remove it");
    }

    private void report(long generation, SnapshotStatus snapshot, CaptureStop stop) {
        rig.task.snapshots().take(new ControlRecord.Status(Rig.NODE, TABLE, generation, snapshot, stop), 0);
        rig.task.tables().learn(TABLE, generation);
    }

    private List<String> gauges() {
        long now = rig.millis;
        rig.millis = Rig.START * 1000;
        TaskGauges gauges = new TaskGauges(rig.wall);
        rig.millis = now;

        gauges.read(rig.task, rig.timeTracker.review(), table -> 0, rig.relay.ring);
        Scrape scrape = new Scrape();
        gauges.writeTo(scrape);
        return scrape.toString().lines().toList();
    }

    @Test
    void theHorizonCountsFromArrival() {
        rig.pass(5 * HORIZON);
        rig.apply(TABLE, deletePartition(1, 5));
        rig.pass(HORIZON - 1);
        rig.apply(TABLE, update(1, 1, "v", live(4, 1)));
        assertThat(rig.shown).isEmpty();
        rig.pass(1);
        assertThat(rig.dataEntries()).isZero();
    }

    @Test
    void theHorizonIsAtLeastGcGrace() {
        TableDefinition patient = new TableDefinition(
                TABLE.name(), TABLE.id(), TABLE.columns(), List.of(), Set.of(), (int) (3 * HORIZON), 1);
        rig.apply(patient, deletePartition(1, 5));
        rig.pass(3 * HORIZON - 1);
        assertThat(rig.dataEntries()).isPositive();
        rig.pass(1);
        assertThat(rig.dataEntries()).isZero();
    }
}
