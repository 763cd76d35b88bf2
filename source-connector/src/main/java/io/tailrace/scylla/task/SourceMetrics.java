package io.tailrace.scylla.task;

import io.tailrace.support.metrics.TaskMetrics;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceTaskContext;

/** What a task adds to Connect's own metrics. */
public final class SourceMetrics {
    public final AtomicLong queries = new AtomicLong();
    public final AtomicLong failedQueries = new AtomicLong();
    public final AtomicLong changes = new AtomicLong();
    public final AtomicLong lateChanges = new AtomicLong();
    public final AtomicLong snapshotRows = new AtomicLong();
    public final AtomicLong parked = new AtomicLong();
    public final AtomicLong stalledTables = new AtomicLong();
    public final AtomicLong caughtUpTo = new AtomicLong();

    private final TaskMetrics metrics = new TaskMetrics();

    public void start(InstantSource clock) {
        caughtUpTo.set(clock.millis());
        metrics.add(
                "lag-ms",
                "How far behind the present Kafka has the log, for the slowest stream.",
                () -> Math.max(0, clock.millis() - caughtUpTo.get()));
        metrics.add("queries-total", "Queries sent to ScyllaDB.", queries::get);
        metrics.add("queries-failed-total", "Those that failed, and were sent again.", failedQueries::get);
        metrics.add("changes-total", "Changes published from the log.", changes::get);
        metrics.add("late-changes-total", "Those that only the re-scan found.", lateChanges::get);
        metrics.add("snapshot-rows-total", "Rows published by snapshots.", snapshotRows::get);
        metrics.add("parked-total", "Changes that were parked.", parked::get);
        metrics.add("stalled-tables", "Tables that cannot be read or published now.", stalledTables::get);
    }

    public void register(SourceTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }
}
