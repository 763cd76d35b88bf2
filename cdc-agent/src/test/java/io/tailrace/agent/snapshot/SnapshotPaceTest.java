package io.tailrace.agent.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One node's pace on a made-up clock. The other nodes are taken to do the same at the same time. */
class SnapshotPaceTest implements SnapshotPace.Readers {
    private static final int MOST = 10_000;
    private static final long COMMIT_MILLIS = 200;

    private int nodes = 1;
    private double mergedPerSecond;
    private long now;
    private double queued;
    private long published;
    private double longestQueueSeconds;

    @Override
    public long millis() {
        return now;
    }

    @Override
    public void begin(String topic) {}

    @Override
    public void await(String topic, Duration limit) {
        longestQueueSeconds = Math.max(longestQueueSeconds, queued / mergedPerSecond);
        pause(Duration.ofMillis(
                (long) Math.min((double) limit.toMillis(), COMMIT_MILLIS + 1000 * queued / mergedPerSecond)));
    }

    @Override
    public void pause(Duration time) {
        now += time.toMillis();
        queued = Math.max(0, queued - mergedPerSecond * time.toMillis() / 1000);
    }

    /** Returns the events a second of all nodes. */
    private double run(SnapshotPace pace, int seconds) {
        long end = now + 1000L * seconds;
        long start = now;
        published = 0;
        longestQueueSeconds = 0;
        while (now < end) {
            do {
                queued += nodes;
                published += nodes;
            } while (!pace.count());
            pace.awaitNextRound("t");
        }
        return 1000.0 * published / (now - start);
    }

    private SnapshotPace pace(int most) {
        return new SnapshotPace(most, () -> nodes, this);
    }

    @ParameterizedTest
    @CsvSource({"1, 8000", "3, 20000", "100, 20000", "100, 500000"})
    void theQueueStaysShortAndTheReconcilerBusy(int count, double capacity) {
        nodes = count;
        mergedPerSecond = capacity;

        assertThat(run(pace(MOST), 120)).isGreaterThan(capacity / 2);
        assertThat(longestQueueSeconds).isLessThan(0.5);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 200, MOST})
    void withRoomToSpareItRunsAtTheSetRate(int most) {
        mergedPerSecond = 1e9;

        assertThat(run(pace(most), 120)).isBetween(0.95 * most, 1.01 * most);
    }

    @Test
    void itSlowsWhileTheReconcilerIsDownAndRecovers() {
        nodes = 10;
        SnapshotPace pace = pace(MOST);
        mergedPerSecond = 50_000;
        double healthy = run(pace, 60);

        mergedPerSecond = 1e-9;
        run(pace, 10);
        assertThat(run(pace, 60)).isEqualTo(1000.0);

        mergedPerSecond = 50_000;
        run(pace, 10);
        assertThat(run(pace, 60)).isGreaterThan(0.9 * healthy);
    }
}
