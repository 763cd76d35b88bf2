package io.tailrace.reconciler.merge;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.Progress;
import io.tailrace.reconciler.store.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Moves each table's {@code TableTimes} on. Heartbeats say that Kafka has all that was logged before some time, but those
 * changes lie in other topics. So Kafka is asked, after the heartbeats were read, where the table's topic ends, and the
 * time holds once the task has read that far. A table that no source has written to lately needs no such question.
 */
public final class TableTimeTracker {
    /** One task's partition of the change topics. */
    public interface Input {
        /** Asks where they end now, without waiting for the answers. */
        Map<TableName, CompletableFuture<Long>> ends(List<TableName> tables);

        /** The offset of the next change that the task will merge. */
        long next(TableName table);
    }

    /** What a table's time waits for. */
    public enum Wait {
        /** The agents' next heartbeats, or the changes before them. */
        INPUT,
        SNAPSHOT,
        /** See {@code SchemaDenials}. */
        REGISTRY,
        STOPPED
    }

    private record Mark(long millis, CompletableFuture<Long> end) {}

    private final TaskState task;
    private final Input input;
    private final Map<TableName, Mark> marks = new HashMap<>();
    private final Map<TableName, Wait> waits = new HashMap<>();
    /** How far each table has come in this life of the task. */
    private final Map<TableName, Long> reached = new HashMap<>();

    private Progress askedFor = Progress.NONE;

    public TableTimeTracker(TaskState task, Input input) {
        this.task = task;
        this.input = input;
    }

    public void work() {
        Progress progress = task.clock().sources().latest();
        boolean isLate = marks.values().stream().anyMatch(mark -> mark.millis() < progress.until());
        boolean hasSettled = marks.entrySet().removeIf(mark -> settle(mark.getKey(), mark.getValue()));
        if (!progress.equals(askedFor) || (isLate && hasSettled)) {
            askedFor = progress;
            task.times().noteCaughtUp(progress.until());
            ask(progress);
        }
    }

    private void ask(Progress progress) {
        List<TableName> written = new ArrayList<>();
        review().forEach((table, wait) -> {
            if (wait != Wait.INPUT || marks.containsKey(table) || mergedUntil(table) >= progress.until()) {
                return;
            }
            if (input.next(table) >= 0 && progress.written().isIdleSince(table, mergedUntil(table))) {
                advance(table, progress.until());
            } else {
                written.add(table);
            }
        });
        if (!written.isEmpty()) {
            input.ends(written).forEach((table, end) -> marks.put(table, new Mark(progress.until(), end)));
        }
    }

    /** As {@code TableTimes.completeUntil}, but 0 until this life of the task has seen it hold. So no restart takes it back. */
    public long mergedUntil(TableName table) {
        return reached.getOrDefault(table, 0L);
    }

    private void advance(TableName table, long millis) {
        reached.merge(table, millis, Math::max);
        task.times().advance(table, millis);
    }

    /** As of the last review; null for a table that has been dropped. */
    public @Nullable Wait waitOf(TableName table) {
        return waits.get(table);
    }

    /** Returns what each table that has not been dropped waits for. */
    public Map<TableName, Wait> review() {
        Set<UUID> running = task.clock().sources().running();
        waits.clear();
        reached.keySet().retainAll(task.tables().names());
        for (TableName table : task.tables().names()) {
            if (!Generation.isDropped(task.tables().shown(table).generation())) {
                waits.put(table, waitOf(table, running));
            }
        }
        return waits;
    }

    private Wait waitOf(TableName table, Set<UUID> running) {
        if (task.snapshots().isStopped(table, running)) {
            return Wait.STOPPED;
        }
        if (task.denials().holdsBack(table)) {
            return Wait.REGISTRY;
        }
        List<StoredTable> generations = task.tables().generations(table);
        StoredTable newest = generations.get(generations.size() - 1);
        return newest.role() != StoredTable.Role.LIVE
                        || task.snapshots().isAwaited(table, newest.generation(), running, input.next(table))
                ? Wait.SNAPSHOT
                : Wait.INPUT;
    }

    /** Returns whether the mark is of no further use, as when its topic is missing or denied. */
    private boolean settle(TableName table, Mark mark) {
        if (!mark.end().isDone()) {
            return false;
        }
        if (mark.end().isCompletedExceptionally()) {
            return true;
        }
        if (input.next(table) < mark.end().join()) {
            // A topic that was made again may never get that far, but its resync drops the mark.
            return waits.get(table) != Wait.INPUT;
        }
        // The changes just read may have begun a resync.
        if (!task.tables().generations(table).isEmpty()
                && waitOf(table, task.clock().sources().running()) == Wait.INPUT) {
            advance(table, mark.millis());
        }
        return true;
    }
}
