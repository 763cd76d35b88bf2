package io.tailrace.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.commitlog.LogProgress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogRateTest {
    private final LogRate rate = new LogRate();

    private void read(long upTo, Map<Long, Long> positions) {
        rate.take(new LogProgress(positions, List.of(), upTo, false));
    }

    @Test
    void theBacklogAtTheStartDoesNotCount() {
        read(0, Map.of(1L, 900_000L));
        read(10_000, Map.of(1L, 1_000_000L));
        assertThat(rate.bytesPerSecond()).isZero();
        read(20_000, Map.of(1L, 1_005_000L, 2L, 5_000L));
        assertThat(rate.bytesPerSecond()).isEqualTo(1000);
    }

    @Test
    void aBurstIsForgottenAfterTenMinutes() {
        read(1_000, Map.of(1L, 0L));
        for (long minute = 1; minute <= 11; minute++) {
            read(1_000 + minute * 60_000, Map.of(1L, 9_000_000 + minute * 600));
        }
        assertThat(rate.bytesPerSecond()).isEqualTo(10);
    }
}
