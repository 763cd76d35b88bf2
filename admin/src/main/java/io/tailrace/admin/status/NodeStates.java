package io.tailrace.admin.status;

import io.tailrace.admin.status.Status.Node;
import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord.Heartbeat;
import io.tailrace.pipeline.control.NodeFacts;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells from heartbeats which agents are busy, idle or dead. */
final class NodeStates {
    /** Heartbeats come once a second. */
    private static final long SILENCE_MILLIS = 10_000;

    private static final long LISTEN_MILLIS = 3_000;

    private NodeStates() {}

    /** A heartbeat whose time is far from ours may be that of a wrong clock, so the next is waited for. */
    static List<Node> of(ControlLog control, Duration maxLag, InstantSource clock) {
        control.catchUp();
        long start = clock.millis();
        Map<UUID, Heartbeat> doubtful = new HashMap<>(control.heartbeats());
        doubtful.keySet().retainAll(control.ring());
        doubtful.values().removeIf(beat -> Math.abs(start - beat.sentAt()) <= SILENCE_MILLIS);
        Map<UUID, Long> offsets = new HashMap<>();
        while (!doubtful.isEmpty() && Math.abs(clock.millis() - start) < LISTEN_MILLIS) {
            control.poll(Duration.ofMillis(100));
            for (Heartbeat beat : control.heartbeats().values()) {
                if (doubtful.containsKey(beat.node()) && !beat.equals(doubtful.get(beat.node()))) {
                    doubtful.remove(beat.node());
                    offsets.put(beat.node(), beat.sentAt() - clock.millis());
                }
            }
        }
        long now = clock.millis();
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
