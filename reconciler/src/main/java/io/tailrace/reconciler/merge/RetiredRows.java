package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.EmittedRow;
import io.tailrace.reconciler.store.RangePage;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredHead;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that sinks hold from a retired generation. Each is either taken over by the row with its key in the live
 * generation, as that row's {@code before}, or deleted. So a key's events stay one chain, however far the work has come.
 */
final class RetiredRows {
    /** @param dataKey where it is stored, to be deleted once its successor is published */
    record Ghost(ByteString dataKey, EmittedRow told) {
        RowImage image() {
            return told.image();
        }
    }

    private RetiredRows() {}

    /**
     * The ghost that a row of the live generation continues. One from before a TRUNCATE or DROP is deleted first.
     *
     * @throws Refusal if that cannot be published
     */
    static @Nullable Ghost before(
            TaskState task, StoredTable live, PartitionKey key, @Nullable List<ByteString> clustering) {
        List<StoredTable> generations =
                task.tables().generations(live.definition().name());
        for (int i = 0; i < generations.size() - 1; i++) {
            StoredTable old = generations.get(i);
            Ghost ghost =
                    old.role() == StoredTable.Role.RETIRED && old.definition().hasKeyLike(live.definition())
                            ? find(task, old, key, clustering)
                            : null;
            // Two spellings of one clustering value are two keys to Kafka.
            if (ghost != null
                    && live.continues(old)
                    && Objects.equals(ghost.image().clustering(), clustering)) {
                return ghost;
            }
            if (ghost != null) {
                delete(task, old, ghost);
            }
        }
        return null;
    }

    /** Accounts for one stored value of a retired generation. If its event is refused, it stays for the next pass. */
    static void release(TaskState task, StoredTable old, ByteString dataKey, Trigger trigger) {
        StoreKeys.Location location = StoreKeys.locate(dataKey);
        boolean isRow = location.kind() == StoreKeys.Kind.ROW || location.kind() == StoreKeys.Kind.STATIC_ROW;
        Ghost ghost = isRow && old.role() == StoredTable.Role.RETIRED
                ? read(task, old, old.partitionKey(location.partitionKey()), dataKey)
                : null;
        if (ghost == null) {
            forget(task, dataKey);
            return;
        }
        StoredTable live = task.tables().shown(old.definition().name());
        if (live.continues(old)) {
            Partition partition = new Partition(task, live, ghost.image().key(), trigger);
            partition.refreshRow(ghost.image().clustering());
            partition.close();
        } else {
            try {
                delete(task, old, ghost);
            } catch (Refusal refusal) {
                task.output().deferred(old.definition().name(), String.valueOf(refusal.getMessage()));
            }
        }
    }

    private static void delete(TaskState task, StoredTable old, Ghost ghost) {
        Cause cause = task.tables().shown(old.definition().name()).continues(old) ? Cause.SNAPSHOT : Cause.TRUNCATE;
        task.output()
                .emit(
                        old.definition(),
                        new RowEvent(ghost.image(), null, cause, task.clocks().micros()));
        forget(task, ghost.dataKey());
    }

    /** Deletes a stored value of a retired generation, with its timers. */
    static void forget(TaskState task, ByteString dataKey) {
        ByteBuffer value = task.store().get(dataKey);
        if (value != null) {
            DueTimes upkeep = switch (StoreKeys.locate(dataKey).kind()) {
                case ROW, STATIC_ROW -> {
                    StoredRow row = StoredRow.read(value);
                    task.held().release(dataKey, row.delivery().hold());
                    yield row.upkeep();
                }
                case RANGES -> RangePage.read(value).upkeep();
                case HEAD -> StoredHead.read(value).upkeep();
            };
            task.timers().cancel(dataKey, upkeep);
            task.store().delete(dataKey);
        }
    }

    /** A generation that was seeded from the row topic has its keys as they read back from there. */
    private static @Nullable Ghost find(
            TaskState task, StoredTable old, PartitionKey key, @Nullable List<ByteString> clustering) {
        try {
            Ghost ghost = read(task, old, key, old.rowKey(key, clustering));
            PartitionKey readBack = ghost == null ? RowReader.asReadBack(old.definition(), key) : key;
            return readBack.equals(key) ? ghost : read(task, old, key, old.rowKey(readBack, clustering));
        } catch (UnknownFieldException newerThanTheOldGeneration) {
            return null;
        }
    }

    private static @Nullable Ghost read(TaskState task, StoredTable old, PartitionKey key, ByteString dataKey) {
        ByteBuffer bytes = task.store().get(dataKey);
        EmittedRow told = bytes == null ? null : StoredRow.read(bytes).told(old, key);
        return told == null ? null : new Ghost(dataKey, told);
    }
}
