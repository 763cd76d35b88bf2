package io.tailrace.admin.status;

import io.tailrace.admin.status.Status.Node;
import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells from heartbeats which agents are busy, idle or dead. */
public final class NodeStates {
    /** Heartbeats come at least once a second. */
    public static final long SILENCE_MILLIS = 10_000;

    private static final Duration LISTEN = Duration.ofSeconds(3);

    private NodeStates() {}

    /** A heartbeat whose time is far from ours may be that of a wrong clock, so the next is waited for. */
    static List<Node> of(ControlLog control, Duration maxLag) {
        control.catchUp();
        long start = System.currentTimeMillis();
        Map<UUID, Heartbeat> old = new HashMap<>(control.heartbeats());
        old.keySet().retainAll(control.ring());
        old.values().removeIf(beat -> Math.abs(start - beat.sentAt()) <= SILENCE_MILLIS);
        Map<UUID, Long> offsets = new HashMap<>();
        for (Deadline deadline = Deadline.after(LISTEN); !old.isEmpty() && !deadline.hasPassed(); ) {
            control.poll(Duration.ofMillis(100));
            control.heartbeats().forEach((node, beat) -> {
                if (!beat.equals(old.getOrDefault(node, beat))) {
                    old.remove(node);
                    offsets.put(node, beat.sentAt() - System.currentTimeMillis());
                }
            });
        }
        long now = System.currentTimeMillis();
        return control.ring().stream()
                .map(id -> describe(id, control.heartbeats().get(id), now, offsets.getOrDefault(id, 0L), maxLag))
                .toList();
    }

    static Node describe(UUID id, @Nullable Heartbeat beat, long localNow, long clockOffset, Duration maxLag) {
        if (beat == null) {
            return new Node(id, State.NO_AGENT, null, null, null, 0, null);
        }
        long offset = Math.abs(clockOffset) > SILENCE_MILLIS ? clockOffset : 0;
        long now = localNow + offset;
        NodeFacts facts = beat.facts();
        boolean isSilent = Math.abs(now - beat.sentAt()) > SILENCE_MILLIS;
        Long lag = age(beat.caughtUpTo(), isSilent ? now : beat.sentAt());
        Long lastChange = facts == null ? null : age(facts.lastChangeMs(), now);
        State state;
        if (isSilent) {
            state = State.SILENT;
        } else if (facts != null && !facts.cdcEnabled()) {
            state = State.CDC_OFF;
        } else if (lag == null) {
            state = State.STARTING;
        } else if (lag > maxLag.toMillis()) {
            state = State.BEHIND;
        } else {
            state = facts != null && (lastChange == null || lastChange > SILENCE_MILLIS) ? State.IDLE : State.RUNNING;
        }
        return new Node(id, state, Math.max(0, now - beat.sentAt()), lag, lastChange, offset, facts);
    }

    private static @Nullable Long age(long time, long now) {
        return time == 0 ? null : Math.max(0, now - time);
    }
}
