package io.tailrace.sink.iceberg.task;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.settings.TaskNumber;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.commit.CommitRequest;
import io.tailrace.sink.iceberg.commit.PendingRows;
import io.tailrace.sink.iceberg.commit.TableCommitter;
import io.tailrace.sink.iceberg.commit.TableReplays;
import io.tailrace.sink.iceberg.files.NewFiles;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.TableEvolver;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.TableNaming;
import io.tailrace.sink.iceberg.storage.FileNames;
import io.tailrace.sink.iceberg.upkeep.TableUpkeep;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one table's commits in order, and its upkeep, away from the task's thread. It outlasts rebalances, and so does the index. */
final class TableJobs {
    private static final Duration IDLE_UPKEEP = Duration.ofMinutes(10);

    private final TaskTools tools;

    private final TableEvolver evolver;
    private final TableCommitter committer;
    private final TableUpkeep upkeep;
    private final Interval idleTurns;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
    private CompletableFuture<Boolean> turn = CompletableFuture.completedFuture(false);
    private boolean hasNewFiles;

    /** @throws TableBlockedException if the topic has no table */
    TableJobs(String topic, TaskTools tools) {
        this.tools = tools;
        IcebergSettings settings = tools.settings;
        TableName source = TableNaming.sourceOf(topic);
        TableHandle handle = new TableHandle(
                tools.warehouse,
                settings.naming().of(source),
                tools.clock,
                TaskNumber.in(settings.given()).map(TaskNumber::tasks).orElse(1));
        evolver = new TableEvolver(handle, source, settings);
        committer = new TableCommitter(
                handle,
                evolver,
                new TableReplays(topic, settings, tools.metrics),
                new RowIndex(tools.indexes),
                settings,
                tools.commits);
        upkeep = new TableUpkeep(handle, settings, tools.compactions);
        idleTurns = new Interval(Collections.min(
                List.of(IDLE_UPKEEP, settings.snapshotRetention().plus(settings.commitInterval()))));
    }

    PendingRows newRows(int count, Set<Integer> partitions) {
        return new PendingRows(
                evolver,
                tools.settings.isHistory(),
                new NewFiles(count, FileNames.mask(partitions)),
                tools.clock.getAsLong());
    }

    CompletableFuture<TableCommitter.Answer> submit(CommitRequest request) {
        hasNewFiles |= request.rows() != null;
        return then(() -> committer.run(request));
    }

    /** Closes the files of rows that are not to be committed. They are orphans then. */
    void discard(@Nullable PendingRows rows) {
        if (rows != null) {
            var unused = CompletableFuture.runAsync(rows::finishFiles, tools.committers);
        }
    }

    void release() {
        var unused = then(() -> {
            committer.release();
            return true;
        });
    }

    private <T> CompletableFuture<T> then(Supplier<T> work) {
        CompletableFuture<T> next = last.handleAsync((result, failure) -> work.get(), tools.committers);
        last = next;
        return next;
    }

    void maybeKeepUp(Set<Integer> partitions, boolean isBehind, long now) {
        if (turn.isDone() && (turn.getNow(false) || hasNewFiles || idleTurns.isDue(now))) {
            hasNewFiles = false;
            idleTurns.restart(now);
            turn = CompletableFuture.supplyAsync(() -> upkeep.takeTurn(partitions, isBehind, now), tools.upkeep)
                    .exceptionally(error -> {
                        upkeep.fail(requireNonNull(error.getCause()));
                        return false;
                    });
        }
    }

    boolean isUnkept() {
        return !upkeep.failure().isEmpty();
    }
}
