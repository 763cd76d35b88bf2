package io.tailrace.support.clocks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IntervalTest {
    private final Interval second = new Interval(Duration.ofSeconds(1));

    @Test
    void ticksAtOnceAndThenAPeriodAfterEachTick() {
        assertThat(LongStream.of(0, 999, 1_500, 2_499, 2_500).filter(second::tick))
                .containsExactly(0L, 1_500L, 2_500L);
    }

    @Test
    void doesNotWaitForAClockThatSteppedBack() {
        assertThat(LongStream.of(600_000, 5_000, 5_999, 6_000).filter(second::tick))
                .containsExactly(600_000L, 5_000L, 6_000L);
    }
}
