package io.tailrace.scylla;

import io.tailrace.support.metrics.TaskMetrics;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceTaskContext;

/** What a task adds to Connect's own metrics. */
final class SourceMetrics {
    final AtomicLong queries = new AtomicLong();
    final AtomicLong failedQueries = new AtomicLong();
    final AtomicLong changes = new AtomicLong();
    final AtomicLong lateChanges = new AtomicLong();
    final AtomicLong snapshotRows = new AtomicLong();
    final AtomicLong parked = new AtomicLong();
    final AtomicLong stalledTables = new AtomicLong();
    final AtomicLong caughtUpTo = new AtomicLong();

    private final TaskMetrics metrics = new TaskMetrics();

    void start(InstantSource clock) {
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

    void register(SourceTaskContext context) {
        metrics.register(() -> context.pluginMetrics());
    }
}
