package io.tailrace.support.clocks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClockWatchTest {
    private long steady = -7;
    private long lead = 1_800_000_000_000L;
    private long pausePerReading;

    private final ClockWatch watch = new ClockWatch(() -> Instant.ofEpochMilli(read() + lead), this::read);

    private long read() {
        steady += pausePerReading;
        return steady;
    }

    @Test
    void aStepBackIsSeenThoughMoreTimeHasPassedAndIsNotForgotten() {
        steady += 60_000;
        lead -= 6_000;
        assertThat(watch.hasSteppedBack()).isTrue();
        lead += 6_000;
        assertThat(watch.hasSteppedBack()).isTrue();
    }

    @Test
    void aStepForwardIsHarmlessUntilItIsTakenBack() {
        lead += 60_000;
        assertThat(watch.hasSteppedBack()).isFalse();
        lead -= 60_000;
        assertThat(watch.hasSteppedBack()).isTrue();
    }

    @Test
    void neitherASmallStepNorAFrozenProcessCounts() {
        lead -= 1_000;
        assertThat(watch.hasSteppedBack()).isFalse();
        pausePerReading = 60_000;
        assertThat(watch.hasSteppedBack()).isFalse();
        pausePerReading = 0;
        assertThat(watch.hasSteppedBack()).isFalse();
    }
}
