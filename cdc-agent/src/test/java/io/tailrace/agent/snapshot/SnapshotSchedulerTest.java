package io.tailrace.agent.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.tables.Tables;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.control.SnapshotStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotSchedulerTest {
    private static final UUID NODE = new UUID(9, 9);
    private static final TableDefinition A = Tables.definition("a", 1);
    private static final TableDefinition B = Tables.definition("b", 2);

    private final OutageWaiter outages = new OutageWaiter();
    private final List<String> attempts = new ArrayList<>();
    private SnapshotScheduler.Attempt fault = (table, generation) -> {};
    private CaptureStore captures;
    private SnapshotScheduler scheduler;
    private long seconds;

    @BeforeEach
    void start(@TempDir Path state) throws IOException {
        captures = new CaptureStore(state);
        scheduler = new SnapshotScheduler(captures, this::attempt, outages, () -> Instant.ofEpochSecond(seconds));
        Tables.put(captures, A, 1, TableCapture.Snapshot.DUE);
        Tables.put(captures, B, 1, TableCapture.Snapshot.DUE);
    }

    private void attempt(TableDefinition table, long generation) throws IOException {
        attempts.add(table.name().table() + generation);
        if (table.equals(A)) {
            fault.run(table, generation);
        }
        captures.advance(table.name(), generation, Tables.DONE);
    }

    private void announce() {
        scheduler.offer(
                Stream.of(A, B).map(table -> captures.status(NODE, table)).toList());
    }

    private List<String> takeAll() {
        attempts.clear();
        while (scheduler.takeNext()) {
            assertThat(attempts).hasSizeLessThan(3);
        }
        return attempts;
    }

    private SnapshotStatus statusOfA() {
        return captures.status(NODE, A).snapshot();
    }

    private void failWith(String problem) {
        fault = (table, generation) -> {
            throw new IOException(problem);
        };
    }

    @Test
    void onlyAGenerationThatIsAnnouncedIsTaken() throws IOException {
        assertThat(takeAll()).isEmpty();
        announce();
        Tables.put(captures, A, 2, TableCapture.Snapshot.DUE);
        assertThat(takeAll()).containsExactly("b1");

        announce();
        assertThat(takeAll()).containsExactly("a2");
        assertThat(statusOfA().isDone()).isTrue();
    }

    @Test
    void aPauseHoldsEverySnapshotAndShowsHowFarItHasCome() {
        captures.report(A.name(), 1, SnapshotStatus.running(41, 60));
        captures.pauseSnapshots(true);
        announce();

        assertThat(takeAll()).isEmpty();
        assertThat(statusOfA().describe()).isEqualTo("waiting for tailrace snapshot --resume");
        assertThat(statusOfA().percent()).isEqualTo(41);

        captures.pauseSnapshots(false);
        assertThat(takeAll()).containsExactly("a1", "b1");
    }

    @Test
    void aFailureIsReportedKeepsItsCursorAndStopsNoOtherTable() {
        var reached = new TableCapture.Snapshot("cursor", 7);
        fault = (table, generation) -> {
            captures.advance(table.name(), generation, reached);
            throw new IOException("injected");
        };
        announce();

        assertThat(takeAll()).containsExactly("a1", "b1");
        assertThat(statusOfA()).isEqualTo(SnapshotStatus.failed("injected"));
        assertThat(captures.all().get(A.name()).stage()).isEqualTo(reached);
    }

    @Test
    void anErrorFailsTheSnapshotVisiblyAndItIsTriedAgain() {
        fault = (table, generation) -> {
            throw new StackOverflowError();
        };
        announce();
        takeAll();
        assertThat(statusOfA()).isEqualTo(SnapshotStatus.failed("java.lang.StackOverflowError"));

        fault = (table, generation) -> {};
        seconds += 5;
        assertThat(takeAll()).containsExactly("a1");
        assertThat(statusOfA().isDone()).isTrue();
    }

    @Test
    void thePauseDoublesUpToAnHour() {
        failWith("injected");
        announce();
        takeAll();
        for (int pause : List.of(5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600)) {
            seconds += pause - 1;
            assertThat(takeAll()).isEmpty();
            seconds++;
            assertThat(takeAll()).containsExactly("a1");
        }
    }

    @Test
    void neitherANewGenerationNorAClockThatStepsBackWaitsForThePause() throws IOException {
        failWith("injected");
        announce();
        takeAll();
        seconds -= 86_400;
        assertThat(takeAll()).containsExactly("a1");

        Tables.put(captures, A, 2, TableCapture.Snapshot.DUE);
        announce();
        assertThat(takeAll()).containsExactly("a2");
    }

    @Test
    void aSnapshotThatIsOvertakenDoesNotCompleteTheNextGeneration() {
        fault = (table, generation) -> Tables.put(captures, A, 2, TableCapture.Snapshot.DUE);
        announce();
        takeAll();

        assertThat(captures.isSnapshotting(A.name(), 2)).isTrue();
    }

    @Test
    void whatEndsWithTheAgentIsNoFailure() {
        failWith("interrupted");
        announce();
        outages.stop();
        scheduler.takeNext();

        assertThat(statusOfA().phase()).isEqualTo(SnapshotStatus.Phase.WAITING);
    }
}
