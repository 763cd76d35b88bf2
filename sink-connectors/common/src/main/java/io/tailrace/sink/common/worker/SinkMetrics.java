package io.tailrace.sink.common.worker;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.support.metrics.TaskMetrics;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What a task adds to Connect's own metrics. */
public final class SinkMetrics {
    private final Clock clock;
    private final TaskMetrics metrics = new TaskMetrics();
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong deleted = new AtomicLong();
    private final AtomicLong rejected = new AtomicLong();
    private final AtomicLong retries = new AtomicLong();
    private final AtomicLong backoff = new AtomicLong();
    private final AtomicLong lag = new AtomicLong();
    private final AtomicLong setAside = new AtomicLong();
    private final AtomicLong blocked = new AtomicLong();
    private final AtomicLong replaying = new AtomicLong();
    private final AtomicLong replays = new AtomicLong();
    private final AtomicLong swept = new AtomicLong();

    public SinkMetrics(Clock clock) {
        this.clock = clock;
        metrics.add("rows-written-total", "Inserts and updates that the target took or already had.", written::get);
        metrics.add("rows-deleted-total", "Deletes that the target took or already had.", deleted::get);
        metrics.add("records-rejected-total", "Records that could not be read or held.", rejected::get);
        metrics.add("retries-total", "Batches that were put off because the target was unavailable.", retries::get);
        metrics.add("backoff-ms", "The current pause between retries; 0 while the target is well.", backoff::get);
        metrics.add("lag-ms", "How old the oldest row event of the last batch was when it landed.", lag::get);
        metrics.add("rows-set-aside", "Rows whose newest event the target cannot hold.", setAside::get);
        metrics.add("tables-blocked", "Tables that wait, while the others go on.", blocked::get);
        metrics.add("tables-replaying", "Tables that are being read from the start, or swept.", replaying::get);
        metrics.add("replays-total", "Replays that the task has started, first fills included.", replays::get);
        metrics.add("rows-swept-total", "Rows that were removed because a replay did not confirm them.", swept::get);
    }

    public void register(SinkTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }

    public void landed(List<SinkEvent> events) {
        long deletes = events.stream().filter(SinkEvent::isDelete).count();
        deleted.addAndGet(deletes);
        written.addAndGet(events.size() - deletes);
        // A version is the reconciler's clock in microseconds.
        events.stream()
                .mapToLong(SinkEvent::version)
                .min()
                .ifPresent(oldest -> lag.set(Math.max(0, clock.millis() - oldest / 1000)));
    }

    /** @param notes of each topic's partitions */
    public void show(List<List<SinkNote>> notes) {
        setAside.set(notes.stream()
                .flatMap(List::stream)
                .mapToLong(SinkNote::setAside)
                .sum());
        blocked.set(notes.stream()
                .filter(topic -> !topic.get(0).blocked().isEmpty())
                .count());
        replaying.set(notes.stream()
                .filter(topic -> !topic.get(0).replaying().isEmpty())
                .count());
    }

    public void replayed() {
        replays.incrementAndGet();
    }

    public void swept(int rows) {
        swept.addAndGet(rows);
    }

    public void flows() {
        backoff.set(0);
    }

    public void rejected() {
        rejected.incrementAndGet();
    }

    public void putOff(long pauseMillis) {
        retries.incrementAndGet();
        backoff.set(pauseMillis);
    }
}
