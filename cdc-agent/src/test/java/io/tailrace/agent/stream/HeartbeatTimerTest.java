package io.tailrace.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeartbeatTimerTest {
    private final HeartbeatTimer timer = new HeartbeatTimer();

    @Test
    void eachPeriodHasOneAsSoonAsKafkaHasItsStartOrTooLateToWaitForThat() {
        assertThat(timer.tick(10_100, 0)).isTrue();
        assertThat(timer.tick(10_450, 10_400)).isFalse();
        assertThat(timer.tick(10_550, 10_400)).isFalse();
        assertThat(timer.tick(10_600, 10_520)).isTrue();
        assertThat(timer.tick(11_300, 10_520)).isFalse();
        assertThat(timer.tick(11_400, 10_520)).isTrue();
    }

    @Test
    void aLoopThatOnlyComesByEarlyInItsPeriodsAndAClockThatStepsBackStillGetThem() {
        timer.tick(10_100, 0);

        assertThat(timer.tick(11_010, 0)).isTrue();
        assertThat(timer.tick(5_010, 0)).isTrue();
    }
}
