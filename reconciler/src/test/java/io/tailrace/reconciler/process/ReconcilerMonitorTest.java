package io.tailrace.reconciler.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.Ring;
import io.tailrace.support.metrics.Scrape;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ReconcilerMonitorTest {
    private static final UUID NODE = new UUID(0, 1);
    private static final UUID PEER = new UUID(0, 2);

    private long now = 1_000_000;
    private final ReconcilerMonitor monitor =
            new ReconcilerMonitor(() -> Instant.ofEpochMilli(now), Path.of("src/main"));

    private void read(int partition, long sentAt) {
        Ring ring = new Ring();
        if (partition == 0) {
            ring.take(new Heartbeat(NODE, sentAt, sentAt, Set.of(PEER)));
        }
        monitor.read(partition, sentAt, ring);
    }

    @Test
    void theLagIsThatOfTheSlowestTask() {
        monitor.opened(0);
        monitor.opened(1);
        monitor.running(true);
        read(0, now - 500);
        assertThat(monitor.problem(false).orElseThrow()).contains("no heartbeat since its start");

        read(1, now - 9000);
        assertThat(monitor.lag()).hasSeconds(9);
        assertThat(monitor.problem(false)).isEmpty();
        assertThat(monitor.problem(true).orElseThrow()).contains("9 s behind");

        monitor.closed(1);
        assertThat(monitor.lag()).hasMillis(500);
        Scrape scrape = new Scrape();
        monitor.writeTo(scrape);
        assertThat(scrape.toString().lines())
                .contains(
                        "tailrace_reconciler_node_silent{node=\"" + NODE + "\"} 0",
                        "tailrace_reconciler_node_silent{node=\"" + PEER + "\"} 1");
    }

    @Test
    void aSpareIsHealthyAlsoThroughARebalance() {
        monitor.running(true);
        now += 3_600_000;
        assertThat(monitor.lag()).isZero();

        monitor.running(false);
        now += 2000;
        monitor.opened(0);
        assertThat(monitor.lag()).hasSeconds(2);
    }

    @Test
    void aProcessThatKeepsLosingItsTasksIsNoSpare() {
        monitor.opened(0);
        monitor.running(true);
        read(0, now);
        for (int i = 0; i < 10; i++) {
            now += 20_000;
            monitor.retried("The registry is down.");
            monitor.closed(0);
            assertThat(monitor.lag()).hasSeconds(20 * (i + 1L));
            monitor.opened(0);
        }
        assertThat(monitor.problem(true).orElseThrow()).contains("200 s behind", "The registry is down.");
    }
}
