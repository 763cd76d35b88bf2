package io.tailrace.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.status.Status.Completeness;
import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BottleneckTest {
    private static final UUID NODE = UUID.randomUUID();
    private static final long NOW = 1_000_000;

    /** Each lag includes those of the stages before it. */
    private static Status status(long node, long rowTopic, long sink, List<Status.Snapshot> snapshots) {
        SinkNote note = SinkNote.NONE.withCommitInterval(10_000);
        Status.Table table = new Status.Table(
                "a.b",
                1,
                snapshots,
                0,
                false,
                0,
                0,
                Completeness.of(NOW - rowTopic, NOW),
                Backlog.NONE,
                Map.of("pg", new Status.Copy(Backlog.NONE, note, Completeness.of(NOW - sink, NOW))),
                Set.of(),
                null);
        return new Status(
                "cdc",
                List.of(new Status.Node(NODE, node > 10_000 ? State.SILENT : State.RUNNING, 0L, node, null, 0, null)),
                new Status.Reconciler(State.RUNNING, 1, 0, Completeness.UNKNOWN),
                List.of(),
                List.of(table),
                0,
                List.of(),
                false,
                List.of());
    }

    @ParameterizedTest
    @CsvSource({
        "100, 900, 21000,",
        "11000, 12000, 900000, node",
        "60000, 61000, 68000, node",
        "100, 30000, 36000, reconciler",
        "6000, 7000, 90000, sink"
    })
    void theStageThatAddsTheMostIsNamed(long node, long rowTopic, long sink, String kind) {
        assertThat(Bottleneck.of(status(node, rowTopic, sink, List.of()), NODE).map(Bottleneck::kind))
                .isEqualTo(Optional.ofNullable(kind));
    }

    @Test
    void neitherASnapshotNorANodeThatIsDownIsBlamedOnAnother() {
        var running = List.of(new Status.Snapshot(NODE, "running", 5, ""));
        assertThat(Bottleneck.of(status(100, 30_000, 30_000, running), NODE).map(Bottleneck::name))
                .contains("a.b");
        assertThat(Bottleneck.of(status(60_000, 900, 2000, List.of()), null)).isEmpty();
    }

    @Test
    void theRoomInCdcRawRunsOutWhileTheAgentIsSilent() {
        NodeFacts facts = new NodeFacts("db", 0, 1000, 7000, 0, true, true, true, 0, 100);
        assertThat(Stream.of(0L, 45_000L, 99_000L)
                        .map(age -> new Status.Node(NODE, State.SILENT, age, age, null, 0, facts).cdcRawLeftMs()))
                .containsExactly(60_000L, 15_000L, 0L);
    }
}
