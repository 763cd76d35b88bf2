package io.tailrace.agent.snapshot;

import java.time.Duration;
import java.util.function.IntSupplier;

/**
 * Holds a node's snapshots to what the reconcilers absorb. The node publishes a round of events, and waits until they have merged
 * it. The next round is sized to take {@link #ROUND} in all. Every node does so, and so the rounds of all nodes together, which
 * are all that a live change can queue behind, take about that long too.
 */
final class SnapshotPace {
    private static final Duration ROUND = Duration.ofMillis(500);

    /** A snapshot ends whatever the reconcilers do: it then goes on with the least round after each such wait. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    /** Of all nodes' rounds together. One thread merges as many in about a tenth of a second. */
    private static final int LEAST_EVENTS = 2000;

    private static final double MOST_GROWTH = 1.5;

    /** The clock, and the readers of the change topics. */
    interface Readers {
        long millis();

        /** What has been written to the topic so far is no part of the round. */
        void begin(String topic);

        /** Returns once they have merged all that Kafka has of the topic, or after the limit. */
        void await(String topic, Duration limit);

        void pause(Duration time);
    }

    private final int mostPerSecond;
    private final IntSupplier nodes;
    private final Readers readers;
    private double size;
    private int sent;
    private long begunAt;

    SnapshotPace(int mostPerSecond, IntSupplier nodes, Readers readers) {
        this.nodes = nodes;
        this.mostPerSecond = mostPerSecond;
        this.readers = readers;
        rest();
    }

    /** What the reconcilers took before says little of the next snapshot. */
    void rest() {
        resize(0);
        sent = 0;
    }

    /** A round may go on from one table to the next, so that small tables count too. */
    void begin(String topic) {
        readers.begin(topic);
        begunAt = readers.millis();
    }

    /** Counts an event. Returns whether it ends the round. */
    boolean count() {
        return ++sent >= (int) size;
    }

    /** Comes once Kafka has the round. */
    void awaitNextRound(String topic) {
        readers.await(topic, LONGEST_WAIT);
        long took = Math.max(1, readers.millis() - begunAt);
        readers.pause(Duration.ofMillis(Math.max(0, 1000L * sent / mostPerSecond - took)));
        resize(size * Math.min(MOST_GROWTH, (double) ROUND.toMillis() / took));
        sent = 0;
        begunAt = readers.millis();
    }

    private void resize(double wanted) {
        double most = mostPerSecond * (ROUND.toMillis() / 1000.0);
        size = Math.max(1, Math.min(most, Math.max((double) LEAST_EVENTS / nodes.getAsInt(), wanted)));
    }
}
