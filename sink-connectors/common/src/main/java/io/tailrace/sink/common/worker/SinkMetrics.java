package io.tailrace.sink.common.worker;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.support.metrics.TaskMetrics;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What a task adds to Connect's own metrics. */
public final class SinkMetrics {
    private final TaskMetrics metrics = new TaskMetrics();
    private final AtomicLong written =
            add("rows-written-total", "Inserts and updates that the target took or already had.");
    private final AtomicLong deleted = add("rows-deleted-total", "Deletes that the target took or already had.");
    private final AtomicLong lag = add("lag-ms", "Age of the oldest row event of the last batch when it landed.");
    public final AtomicLong rejected = add("records-rejected-total", "Records that could not be read or held.");
    public final AtomicLong retries = add("retries-total", "Batches put off because the target was unavailable.");
    public final AtomicLong backoff = add("backoff-ms", "Current pause between retries; 0 if there is no outage.");
    public final AtomicLong setAside = add("rows-set-aside", "Rows whose newest event the target cannot hold.");
    public final AtomicLong blocked = add("tables-blocked", "Tables that wait while the others continue.");
    public final AtomicLong replaying = add("tables-replaying", "Tables that are being read from the start, or swept.");
    public final AtomicLong replays = add("replays-total", "Replays that the task has started, first fills included.");
    public final AtomicLong swept = add("rows-swept-total", "Rows removed because a replay did not confirm them.");

    public final AtomicLong commitInterval =
            add("commit-interval-ms", "How long events are gathered before the target shows them; 0 if they are not.");

    /** The least watermark of the task's partitions, in milliseconds; 0 while none is due. */
    public final AtomicLong watermark = new AtomicLong();

    public SinkMetrics() {
        metrics.add("watermark-lag-ms", "Now minus the watermark of the task's slowest partition.", () -> {
            long time = watermark.get();
            return time == 0 ? 0 : Math.max(0, System.currentTimeMillis() - time);
        });
    }

    /** For a metric of one kind of sink, before the task has started. */
    public AtomicLong add(String name, String description) {
        AtomicLong value = new AtomicLong();
        metrics.add(name, description, value::get);
        return value;
    }

    public void register(SinkTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }

    public void landed(List<SinkEvent> events, long now) {
        long deletes = events.stream().filter(SinkEvent::isDelete).count();
        deleted.addAndGet(deletes);
        written.addAndGet(events.size() - deletes);
        // A version is the reconciler's clock in microseconds.
        long oldest = events.stream().mapToLong(SinkEvent::version).min().orElseThrow();
        lag.set(Math.max(0, now - oldest / 1000));
    }
}
