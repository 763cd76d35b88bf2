package io.tailrace.sink.iceberg.task;

import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.iceberg.catalog.Warehouse;
import io.tailrace.sink.iceberg.index.IndexStore;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** What a task's tables share. */
final class TaskTools implements AutoCloseable {
    /** Commits mostly wait for the catalog and the store. */
    private static final int COMMIT_THREADS = 8;

    private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

    final IcebergSettings settings;
    final SinkMetrics metrics;
    final LongSupplier clock;
    final Warehouse warehouse;
    final IndexStore indexes;
    final AtomicLong commits;
    final AtomicLong compactions;
    final ExecutorService committers = threads(COMMIT_THREADS, "-commit");
    final ExecutorService upkeep = threads(1, "-upkeep");

    TaskTools(IcebergSettings settings, SinkMetrics metrics, LongSupplier clock) {
        this.settings = settings;
        this.metrics = metrics;
        this.clock = clock;
        warehouse = Warehouse.of(settings);
        indexes = new IndexStore(settings.indexDir());
        metrics.commitInterval.set(settings.commitInterval().toMillis());
        commits = metrics.add("commits-total", "Snapshots that the task has committed with rows or progress.");
        compactions = metrics.add("compactions-total", "Groups of files that the task has rewritten as one.");
    }

    private static ExecutorService threads(int count, String ending) {
        String name = Thread.currentThread().getName() + ending;
        return Executors.newFixedThreadPool(count, work -> {
            Thread own = new Thread(work, name);
            own.setDaemon(true);
            return own;
        });
    }

    @Override
    public void close() {
        committers.shutdownNow();
        upkeep.shutdownNow();
        try {
            var unused = committers.awaitTermination(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    && upkeep.awaitTermination(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        indexes.close();
        warehouse.close();
    }
}
