package io.tailrace.agent.jmx;

import io.tailrace.agent.threads.PeriodicTask;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the node for its {@link NodeState} each second. Nobody waits for JMX: while that is away, the state is unknown. */
public final class NodeStatePoller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeStatePoller.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration STALE = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private record Reading(NodeState state, long askedAt, String problem) {}

    private final JmxSettings jmx;
    private final PeriodicTask chore;
    private volatile Reading latest = new Reading(NodeState.UNKNOWN, System.nanoTime(), "");
    private volatile boolean wantsStreams;
    private volatile @Nullable NodeControl control;
    private long knownAt = System.nanoTime();

    public NodeStatePoller(JmxSettings jmx) {
        this.jmx = jmx;
        this.chore = new PeriodicTask("node-watch", this::ask);
    }

    private Duration ask() {
        long askedAt = System.nanoTime();
        boolean withStreams = wantsStreams;
        wantsStreams = false;
        try {
            NodeControl open = control;
            if (open == null) {
                open = NodeControl.connect(jmx);
                control = open;
            }
            latest = new Reading(open.state(withStreams), askedAt, "");
        } catch (IOException e) {
            latest = new Reading(NodeState.UNKNOWN, askedAt, String.valueOf(e.getMessage()));
            disconnect();
            // Each login costs the node a password hash and a line in its log.
            return e.getCause() instanceof SecurityException ? PATIENCE : PERIOD;
        }
        return PERIOD;
    }

    public NodeState state() {
        Reading reading = latest;
        return System.nanoTime() - reading.askedAt() < STALE.toNanos() ? reading.state() : NodeState.UNKNOWN;
    }

    /** Unknown if JMX is that of another node. For the log's thread, while the node answers it. */
    public NodeState stateOf(UUID node) {
        NodeState state = state();
        long now = System.nanoTime();
        if (node.equals(state.hostId())) {
            knownAt = now;
            return state;
        }
        String problem =
                state.hostId() == null ? latest.problem() : "JMX is that of another node. Set cassandra.jmx.port.";
        if (now - knownAt > PATIENCE.toNanos() && !problem.isEmpty()) {
            knownAt = now;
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
        chore.close();
        disconnect();
    }
}
