package io.tailrace.cql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ThrottleTest {
    private long millis = -5_000;
    private final Throttle throttle = new Throttle(100, () -> millis * 1_000_000);

    @Test
    void theTimeThatAReadTakesCountsTowardsItsRows() {
        assertThat(throttle.tryStart()).isTrue();
        millis += 300;
        throttle.charge(50);

        millis += 199;
        assertThat(throttle.tryStart()).isFalse();
        millis += 1;
        assertThat(throttle.tryStart()).isTrue();
    }

    @Test
    void idleTimeEarnsNoBurst() {
        millis += 60_000;
        throttle.await();
        throttle.charge(1);

        assertThat(throttle.tryStart()).isFalse();
        assertThat(throttle.pageSize(5_000)).isEqualTo(100);
    }
}
