package io.tailrace.scylla.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.Generation;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.scylla.capture.TaskGenerations.Decision;
import io.tailrace.scylla.config.TaskShare;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TaskGenerationsTest {
    private static final UUID TABLE = new UUID(1, 1);
    private static final TaskShare OWN = new TaskShare("c", 0, 2);
    private static final UUID PEER = new TaskShare("c", 1, 2).node();
    private static final UUID EARLIER = new TaskShare("c", 0, 1).node();

    @Test
    void tasksAgreeOnTheFirstWhoeverStartsFirst() {
        assertThat(decide(Map.of(), 0, Set.of(), false)).isEqualTo(new Decision(1, false));
        assertThat(decide(Map.of(PEER, at(1)), 0, Set.of(), false)).isEqualTo(new Decision(1, false));
    }

    @Test
    void checkpointsHoldUnderAnotherSplit() {
        assertThat(decide(Map.of(EARLIER, at(3)), 3, Set.of(3L), true)).isEqualTo(new Decision(3, true));
    }

    @Test
    void aRequestOrAPeerIsJoined() {
        assertThat(decide(Map.of(OWN.node(), at(3)), 4, Set.of(3L), true)).isEqualTo(new Decision(4, false));
        assertThat(decide(Map.of(OWN.node(), at(3), PEER, at(4)), 0, Set.of(3L), false))
                .isEqualTo(new Decision(4, false));
    }

    @Test
    void aGenerationThatCannotBeContinuedIsNeverJoinedAgain() {
        assertThat(decide(Map.of(OWN.node(), at(3)), 0, Set.of(3L), false))
                .as("the log has expired")
                .isEqualTo(new Decision(4, false));
        assertThat(decide(Map.of(OWN.node(), at(4)), 4, Set.of(3L), true))
                .as("killed before it was stored")
                .isEqualTo(new Decision(5, false));
        assertThat(decide(Map.of(EARLIER, at(3)), 0, Set.of(), false))
                .as("offsets deleted")
                .isEqualTo(new Decision(4, false));
        assertThat(decide(Map.of(), 0, Set.of(3L, 4L), true))
                .as("stored in part")
                .isEqualTo(new Decision(5, false));
    }

    @Test
    void aGenerationInWhichThisTaskStoppedIsOverThoughItsCheckpointsAreLeft() {
        ControlLog.Report stopped =
                new ControlLog.Report(TABLE, 3, SnapshotStatus.failed(""), new CaptureStop(CaptureStop.Kind.OFF, ""));

        assertThat(decide(Map.of(OWN.node(), stopped), 0, Set.of(3L), true)).isEqualTo(new Decision(4, false));
        assertThat(decide(Map.of(EARLIER, stopped), 0, Set.of(3L), true)).isEqualTo(new Decision(4, false));
        assertThat(decide(Map.of(EARLIER, stopped), 0, Set.of(4L), true)).isEqualTo(new Decision(4, true));
    }

    @Test
    void aTableThatIsMadeAgainStartsWithNoRows() {
        ControlLog.Report other = new ControlLog.Report(new UUID(2, 2), 3, SnapshotStatus.done(List.of()), null);
        Decision anew = new Decision(Generation.afterReset(3), false);

        assertThat(decide(Map.of(OWN.node(), other), 0, Set.of(), false)).isEqualTo(anew);
        assertThat(decide(Map.of(PEER, at(Generation.afterDrop(3))), 0, Set.of(3L), true))
                .isEqualTo(anew);
    }

    @Test
    void noScanStartsBeforeEveryPeerHasItsFloor() {
        assertThat(new TaskGenerations(TABLE, OWN, Map.of(PEER, at(3), EARLIER, at(4)), 4).havePeersJoined(4))
                .isFalse();
        assertThat(new TaskGenerations(TABLE, OWN, Map.of(PEER, at(4)), 4).havePeersJoined(4))
                .isTrue();
    }

    @Test
    void everySliceHasOneTaskAndEveryTaskASlice() {
        for (int tasks = 1; tasks <= TaskShare.SLICES; tasks++) {
            List<Integer> all = new ArrayList<>();
            for (int task = 0; task < tasks; task++) {
                assertThat(all.addAll(new TaskShare("c", task, tasks).slices())).isTrue();
            }
            assertThat(all)
                    .isEqualTo(IntStream.range(0, TaskShare.SLICES).boxed().toList());
        }
        assertThat(LongStream.of(Long.MIN_VALUE, 0, Long.MAX_VALUE).mapToInt(TaskShare::sliceOf))
                .containsExactly(0, 16, 31);
    }

    private static ControlLog.Report at(long generation) {
        return new ControlLog.Report(TABLE, generation, SnapshotStatus.waiting(""), null);
    }

    private static Decision decide(
            Map<UUID, ControlLog.Report> reports, long requested, Set<Long> reached, boolean isWhole) {
        return new TaskGenerations(TABLE, OWN, reports, requested).decide(reached, isWhole);
    }
}
