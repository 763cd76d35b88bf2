package io.tailrace.reconciler.resync;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.reconciler.task.Simulation;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** {@link Simulation} checks its rules throughout. */
class ResyncsTest {
    @Property(seed = "1", tries = 10, shrinking = ShrinkingMode.OFF)
    void aResyncIsReportedCompleteOnlyOnceTheUnconfirmedRowsAreDeleted(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 100);
        IntStream.range(5, 100).forEach(run.source::deleteUnlogged);
        run.source.requestResync();

        run.runUntil("the deletes begin", () -> !run.events.isEmpty());
        assertThat(run.rows()).hasSizeGreaterThan(5);
        assertThat(run.isReportedComplete()).isFalse();
        run.runUntil("it is reported complete", run::isReportedComplete);

        assertThat(run.rows()).isEqualTo(run.source.select());
        assertThat(run.events).hasSize(95);
    }

    @Property(seed = "2", tries = 5, shrinking = ShrinkingMode.OFF)
    void untilItsSnapshotHasArrivedOldRowsStayAndWritesFlow(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 20);
        run.source.isSnapshotPaused = true;
        run.source.deleteUnlogged(1);
        run.source.requestResync();
        run.run(10);
        run.source.write(2);
        run.run(30);

        assertThat(run.rows()).hasSize(20).containsEntry(2, run.source.select().get(2));
        assertThat(run.isReportedComplete()).isFalse();
        run.source.isSnapshotPaused = false;
        run.settle();
    }

    @Property(seed = "3", tries = 10, shrinking = ShrinkingMode.OFF)
    void changesThatExpiredUnreadComeWithAResync(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 20);
        run.runWithoutReconciler(0);
        IntStream.range(0, 10).forEach(run.source::delete);
        IntStream.range(0, Simulation.TASKS).forEach(task -> run.kafka.deleteRecords(Simulation.CHANGES, task));

        run.settle();
    }

    @Property(seed = "4", tries = 10, shrinking = ShrinkingMode.OFF)
    void aTopicThatCameAndWentBeforeAnyReconcilerRanIsResynced(@ForAll long seed) {
        Simulation run = new Simulation(seed);
        run.runWithoutReconciler(1);
        IntStream.range(0, 20).forEach(run.source::write);
        run.deleteTopic(Simulation.CHANGES);
        run.source.openTopic();
        IntStream.range(20, 60).forEach(run.source::write);

        run.settle();
    }

    @Test
    void aSourceThatNamesTheSameTopicAgainCausesNoResync() {
        Simulation run = Simulation.withRows(1, 5);
        run.source.openTopic();
        run.run(20);

        assertThat(run.source.generation()).isOne();
    }

    @Property(seed = "9", tries = 5, shrinking = ShrinkingMode.OFF)
    void itWaitsForANodeThatJoinedWhileTheFirstTaskLagged(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 20);
        run.runWithoutReconciler(0);
        run.isFirstTaskStuck = true;
        IntStream.range(0, 20).forEach(run.source::deleteUnlogged);
        for (int round = 0; round < 60; round++) {
            run.source.broadcast(new Heartbeat(new UUID(7, 7), run.millis(), run.millis(), Set.of()));
            run.run(1);
            if (round == 10) {
                run.source.requestResync();
            }
        }
        assertThat(run.events).isEmpty();

        run.runUntil("the deletes follow once that node has gone", () -> !run.events.isEmpty());
    }
}
