package io.tailrace.scylla.task;

import io.tailrace.support.metrics.TaskMetrics;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceTaskContext;

/** What a task adds to Connect's own metrics. */
public final class SourceMetrics {
    private final TaskMetrics metrics = new TaskMetrics();

    public final AtomicLong queries = add("queries-total", "Queries sent to ScyllaDB.");
    public final AtomicLong failedQueries = add("queries-failed-total", "Queries that failed and were retried.");
    public final AtomicLong changes = add("changes-total", "Changes published from the log.");
    public final AtomicLong lateChanges = add("late-changes-total", "Changes that the first reading missed.");
    public final AtomicLong snapshotRows = add("snapshot-rows-total", "Rows published by snapshots.");
    public final AtomicLong parked = add("parked-total", "Changes that were parked.");
    public final AtomicLong stalledTables = add("stalled-tables", "Tables that cannot be read or published now.");
    public final AtomicLong caughtUpTo;

    public SourceMetrics(InstantSource clock) {
        caughtUpTo = new AtomicLong(clock.millis());
        metrics.add(
                "lag-ms",
                "How far behind the present Kafka has the log, for the slowest stream.",
                () -> Math.max(0, clock.millis() - caughtUpTo.get()));
    }

    private AtomicLong add(String name, String description) {
        AtomicLong value = new AtomicLong();
        metrics.add(name, description, value::get);
        return value;
    }

    public void register(SourceTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }
}
