package io.tailrace.reconciler.watermarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.Members;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.control.Progress;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.reconciler.merge.Rig;
import io.tailrace.reconciler.state.SourceProgress;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressRelayTest {
    private static final UUID STAYS = new UUID(0, 1);
    private static final UUID OTHER = new UUID(0, 2);
    private static final NodeFacts FACTS = new NodeFacts("", 0, 0, 0, 0, true, true, true, 0, 0);

    private final Rig store = new Rig();
    private final SourceProgress task = new SourceProgress(store);
    private long now = 2_000_000_000;
    private ProgressRelay relay = start();

    private ProgressRelay start() {
        return new ProgressRelay(store, task, () -> Instant.ofEpochMilli(now), record -> {
            if (record instanceof Members members) {
                task.take(members);
            } else {
                task.take((Progress) record);
            }
        });
    }

    private void hear(UUID node, long caughtUpTo, UUID... peers) {
        now += 500;
        relay.take(new Heartbeat(node, now, caughtUpTo, Set.of(peers), Set.of(), RecentWrites.UNKNOWN, FACTS));
    }

    @Test
    void aNodeThatLeftHoldsTheTimeUntilTheOthersHavePublishedWhatItStreamed() {
        long before = now;
        hear(OTHER, before, STAYS);
        hear(STAYS, before, OTHER);

        IntStream.range(0, 40).forEach(i -> hear(STAYS, before + 1000));
        assertThat(task.nodes()).containsExactlyInAnyOrder(STAYS, OTHER);
        assertThat(task.latest().until()).isEqualTo(before);

        long later = now;
        hear(STAYS, later);
        assertThat(task.nodes()).containsExactly(STAYS);
        assertThat(task.latest().until()).isEqualTo(later);
    }

    @Test
    void aRestartDropsNoDatacenterThatHasNotSpokenYet() {
        hear(OTHER, now);
        hear(STAYS, now);

        relay = start();
        IntStream.range(0, 4).forEach(i -> hear(STAYS, now));

        assertThat(task.nodes()).containsExactlyInAnyOrder(STAYS, OTHER);
    }
}
