package io.tailrace.scylla.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.scylla.config.ScyllaSettings;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class LogWindowsTest {
    private static final long NOW = 1_700_000_000_000L;
    private static final long DAY = 86_400_000;
    private static final ScyllaSettings.Timing TIMING = new ScyllaSettings.Timing(500, 500, 30_000, 30_000);

    @Test
    void everyMomentIsReadSoonAndThenForGoodInItsOwnSetOfStreams() {
        Random random = new Random(1);
        NavigableSet<Long> starts = new TreeSet<>(List.of(NOW - DAY, NOW + 7_001, NOW + 7_002, NOW + 100_000));
        LogWindows windows = new LogWindows(TIMING, NOW);
        long settled = NOW;
        for (long now = NOW; now < NOW + 200_000; now += random.nextInt(200)) {
            for (LogWindows.Window window; (window = windows.next(starts, now, now)) != null; ) {
                assertThat(List.of(starts.floor(window.from()), starts.floor(window.until() - 1)))
                        .containsOnly(window.streams());
                assertThat(window.from()).isEqualTo(window.isFinal() ? settled : windows.head());
                assertThat(now - window.until())
                        .isGreaterThanOrEqualTo(window.isFinal() ? TIMING.rescan() : TIMING.confidence());
                settled = window.isFinal() ? window.until() : settled;
                windows.finish(window, random.nextBoolean());
            }
            assertThat(now - windows.head()).isLessThan(1000);
            assertThat(now - settled).isLessThan(35_000);
        }
    }

    @Test
    void aDayOfNothingTakesADozenQueriesAndABusyOneStaysNarrow() {
        assertThat(windowsToCatchUp(true)).isLessThan(15);
        assertThat(windowsToCatchUp(false)).isBetween(2870, 2890);
    }

    private static int windowsToCatchUp(boolean isEmpty) {
        LogWindows windows = new LogWindows(TIMING, NOW - DAY);
        int count = 0;
        for (LogWindows.Window window; (window = windows.next(new TreeSet<>(List.of(0L)), NOW, NOW)) != null; count++) {
            windows.finish(window, isEmpty);
        }
        assertThat(windows.head()).isEqualTo(NOW - TIMING.confidence());
        return count;
    }

    @Test
    void nothingSettlesOnOldWordOfTheStreams() {
        LogWindows windows = new LogWindows(TIMING, NOW);
        NavigableSet<Long> starts = new TreeSet<>(List.of(0L));
        windows.finish(windows.next(starts, NOW, NOW + DAY), true);

        assertThat(windows.next(starts, NOW, NOW + DAY)).isNull();
        assertThat(windows.settled()).isEqualTo(NOW);
    }
}
