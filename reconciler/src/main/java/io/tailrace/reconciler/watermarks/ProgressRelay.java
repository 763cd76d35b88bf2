package io.tailrace.reconciler.watermarks;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.Members;
import io.tailrace.pipeline.control.Progress;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.pipeline.control.Ring;
import io.tailrace.reconciler.state.SourceProgress;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.support.clocks.Interval;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The first task reads the heartbeats, and tells every task their sum. So progress costs one record for each node and one for each
 * task, and not one for each pair.
 */
public final class ProgressRelay {
    /** A round of heartbeats makes one report, and not one for each node. */
    private static final long LEAST_STEP_MILLIS = Heartbeat.PERIOD.toMillis() / 2;

    public final Ring ring = new Ring();

    /** While the time stands still, reports only show the tasks how far they lag. */
    private final Interval reports = new Interval(Duration.ofSeconds(1));

    /** For a task that has lost its state. */
    private final Interval reminders = new Interval(Duration.ofSeconds(30));

    private final Store store;
    private final InstantSource clock;
    private final Consumer<ControlRecord> send;
    private Members told;

    /** Members that are no longer in the ring, and since when. */
    private Set<UUID> leavers = Set.of();

    private long leftAt;
    private long until;

    /** @param sources what the tasks were last told */
    public ProgressRelay(Store store, SourceProgress sources, InstantSource clock, Consumer<ControlRecord> send) {
        this.store = store;
        this.clock = clock;
        this.send = send;
        ByteBuffer stored = store.get(StoreKeys.PROGRESS);
        this.until = stored == null ? 0 : stored.getLong();

        this.told = new Members(sources.nodes(), sources.running());
    }

    public void take(Heartbeat beat) {
        ring.take(beat);
        if (!ring.isKnown()) {
            return;
        }
        long now = clock.millis();
        boolean awaitsStreams = beat.facts() != null && awaitsStreams();
        Members members = awaitsStreams ? withLeavers() : new Members(ring.nodes(), ring.running());
        if (!members.equals(told) || reminders.isDue(now)) {
            send.accept(members);
            told = members;
            reminders.restart(now);
        }
        // A node's clock that is far ahead must not leave the time there.
        long reached = awaitsStreams ? 0 : Math.min(ring.caughtUpTo(), now);
        if (reached >= until + LEAST_STEP_MILLIS || reports.isDue(now)) {
            reports.restart(now);
            if (reached > until) {
                until = reached;
                store.put(StoreKeys.PROGRESS, ByteString.ofLong(until).array());
            }
            send.accept(
                    new Progress(ring.latestSentAt(), until, reached == until ? ring.written() : RecentWrites.UNKNOWN));
        }
    }

    /** A node that leaves streams its rows through the others' logs, so it stays a member until Kafka has those up to then. */
    private boolean awaitsStreams() {
        Set<UUID> missing = new HashSet<>(told.nodes());
        missing.removeAll(ring.nodes());
        leftAt = leavers.containsAll(missing) ? Math.min(leftAt, ring.latestSentAt()) : ring.latestSentAt();
        leavers = missing;
        return !leavers.isEmpty() && (!ring.hasListened() || ring.caughtUpTo() < leftAt);
    }

    private Members withLeavers() {
        Set<UUID> nodes = new HashSet<>(ring.nodes());
        Set<UUID> running = new HashSet<>(ring.running());
        nodes.addAll(leavers);
        leavers.stream().filter(told.running()::contains).forEach(running::add);
        return new Members(nodes, running);
    }
}
