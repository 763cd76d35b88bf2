package io.tailrace.agent.jmx;

import io.tailrace.agent.threads.PeriodicTask;
import io.tailrace.support.clocks.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the node for its {@link NodeState} each second. Nobody waits for JMX: while that is down, the state is unknown. */
public final class NodeStatePoller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeStatePoller.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration STALE = Duration.ofSeconds(5);
    private static final Duration WARNING_PERIOD = Duration.ofSeconds(30);
    private static final Duration LOGIN_RETRY = Duration.ofSeconds(30);

    private record Reading(NodeState state, Deadline staleAt, String problem) {}

    private final JmxSettings jmx;
    private final PeriodicTask task;
    private volatile Reading latest = new Reading(NodeState.UNKNOWN, Deadline.after(STALE), "");
    private volatile long askedAt;
    private volatile boolean wantsStreams;
    private volatile @Nullable NodeControl control;
    private Deadline warnAt = Deadline.after(WARNING_PERIOD);

    public NodeStatePoller(JmxSettings jmx) {
        this.jmx = jmx;
        this.task = new PeriodicTask("node-watch", this::ask);
    }

    private Duration ask() {
        Deadline staleAt = Deadline.after(STALE);
        long now = System.currentTimeMillis();
        boolean withStreams = wantsStreams;
        wantsStreams = false;
        try {
            NodeControl open = control;
            if (open == null) {
                open = NodeControl.connect(jmx);
                control = open;
            }
            latest = new Reading(open.state(withStreams), staleAt, "");
            askedAt = now;
        } catch (IOException e) {
            latest = new Reading(NodeState.UNKNOWN, staleAt, String.valueOf(e.getMessage()));
            disconnect();
            // Each login costs the node a password hash and a line in its log.
            return e.getCause() instanceof SecurityException ? LOGIN_RETRY : PERIOD;
        }
        return PERIOD;
    }

    /** No state that is returned after this call was asked for before this time, in milliseconds. */
    public long askedAt() {
        return askedAt;
    }

    public NodeState state() {
        Reading reading = latest;
        return reading.staleAt().hasPassed() ? NodeState.UNKNOWN : reading.state();
    }

    /** Unknown if JMX is that of another node. For the log's thread, while the node answers it. */
    public NodeState stateOf(UUID node) {
        NodeState state = state();
        if (node.equals(state.hostId())) {
            warnAt = Deadline.after(WARNING_PERIOD);
            return state;
        }
        String problem =
                state.hostId() == null ? latest.problem() : "JMX is that of another node. Set cassandra.jmx.port.";
        if (warnAt.hasPassed() && !problem.isEmpty()) {
            warnAt = Deadline.after(WARNING_PERIOD);
            LOG.warn(
                    "Without JMX the agent cannot tell which peers are down, nor notice imported SSTables. {}",
                    problem);
        }
        return NodeState.UNKNOWN;
    }

    /** The list of streams can be long, so it is read only while this is being asked. The first answer may be no. */
    public boolean isTakingOverRanges() {
        wantsStreams = true;
        return state().isTakingOverRanges();
    }

    private void disconnect() {
        NodeControl open = control;
        control = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() {
        task.close();
        disconnect();
    }
}
