package io.tailrace.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.control.RecentWrites;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class NodeStatesTest {
    private static final UUID ID = new UUID(0, 1);
    private static final long NOW = 1_000_000;

    private static NodeFacts facts(long lastChange, boolean cdcEnabled) {
        return new NodeFacts("db:9042", lastChange, 1L << 30, 4L << 30, 0, cdcEnabled, true, true, 0, 0);
    }

    private static Status.Node node(long sentAt, long caughtUpTo, NodeFacts facts, long clockOffset) {
        return NodeStates.describe(
                ID,
                new Heartbeat(ID, sentAt, caughtUpTo, Set.of(), Set.of(), RecentWrites.UNKNOWN, facts),
                NOW,
                clockOffset,
                Duration.ofMinutes(1));
    }

    @Test
    void heartbeatsTellIdleFromDead() {
        assertThat(node(NOW, NOW - 100, facts(NOW, true), 0).state()).isEqualTo(State.RUNNING);
        assertThat(node(NOW, NOW - 100, facts(NOW - 500_000, true), 0).state()).isEqualTo(State.IDLE);
        assertThat(node(NOW, NOW - 100, facts(0, true), 0).state()).isEqualTo(State.IDLE);
        assertThat(node(NOW, NOW - 61_000, facts(NOW, true), 0).state()).isEqualTo(State.BEHIND);
        assertThat(node(NOW, 0, facts(NOW, true), 0).state()).isEqualTo(State.STARTING);
        assertThat(node(NOW, NOW - 100, facts(0, false), 0).state()).isEqualTo(State.CDC_OFF);
        assertThat(NodeStates.describe(ID, null, NOW, 0, Duration.ZERO).state()).isEqualTo(State.NO_AGENT);

        Status.Node dead = node(NOW - 30_000, NOW - 30_100, facts(0, true), 0);
        assertThat(dead.state()).isEqualTo(State.SILENT);
        assertThat(dead.lagMs()).isEqualTo(30_100);
    }

    @Test
    void aWrongClockIsNoSilence() {
        Status.Node node = node(NOW - 30_000, NOW - 30_100, facts(NOW - 30_000, true), -30_000);
        assertThat(node.state()).isEqualTo(State.RUNNING);
        assertThat(node.lagMs()).isEqualTo(100);
    }
}
