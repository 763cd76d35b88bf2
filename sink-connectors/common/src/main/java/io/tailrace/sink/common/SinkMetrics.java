package io.tailrace.sink.common;

import io.tailrace.metrics.TaskMetrics;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What a task adds to Connect's own metrics. */
final class SinkMetrics {
    private final Clock clock;
    private final TaskMetrics metrics = new TaskMetrics();
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong deleted = new AtomicLong();
    private final AtomicLong rejected = new AtomicLong();
    private final AtomicLong retries = new AtomicLong();
    private final AtomicLong backoff = new AtomicLong();
    private final AtomicLong lag = new AtomicLong();

    SinkMetrics(Clock clock) {
        this.clock = clock;
        metrics.add("rows-written-total", "Inserts and updates that the target took or already had.", written::get);
        metrics.add("rows-deleted-total", "Deletes that the target took or already had.", deleted::get);
        metrics.add("records-rejected-total", "Records that could not be read or held.", rejected::get);
        metrics.add("retries-total", "Batches that were put off because the target was unavailable.", retries::get);
        metrics.add("backoff-ms", "The current pause between retries; 0 while the target is well.", backoff::get);
        metrics.add("lag-ms", "How old the oldest row event of the last batch was when it landed.", lag::get);
    }

    void register(SinkTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }

    void landed(List<RowEvent> events) {
        long deletes = events.stream().filter(RowEvent::isDelete).count();
        deleted.addAndGet(deletes);
        written.addAndGet(events.size() - deletes);
        backoff.set(0);
        // A version is the reconciler's clock in microseconds.
        events.stream()
                .mapToLong(RowEvent::version)
                .min()
                .ifPresent(oldest -> lag.set(Math.max(0, clock.millis() - oldest / 1000)));
    }

    void rejected() {
        rejected.incrementAndGet();
    }

    void putOff(long pauseMillis) {
        retries.incrementAndGet();
        backoff.set(pauseMillis);
    }
}
