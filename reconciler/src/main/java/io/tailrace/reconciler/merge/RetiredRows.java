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
    record RetiredRow(ByteString dataKey, EmittedRow emitted) {}

    private RetiredRows() {}

    /**
     * The retired row that a row of the live generation continues. One from before a TRUNCATE or DROP is deleted first.
     *
     * @throws Refusal if that cannot be published
     */
    static @Nullable RetiredRow before(
            TaskState task, StoredTable live, PartitionKey key, @Nullable List<ByteString> clustering) {
        List<StoredTable> generations = task.tables().generations(live.name());
        for (int i = 0; i < generations.size() - 1; i++) {
            StoredTable old = generations.get(i);
            boolean mayHaveIt =
                    old.role() == StoredTable.Role.RETIRED && old.definition().hasKeyLike(live.definition());
            RetiredRow retired = mayHaveIt ? find(task, old, key, clustering) : null;
            if (retired != null) {
                // Two spellings of one clustering value are two keys to Kafka.
                if (live.continues(old)
                        && Objects.equals(retired.emitted.image().clustering(), clustering)) {
                    return retired;
                }
                delete(task, old, retired);
            }
        }
        return null;
    }

    /** Accounts for one stored value of a retired generation. If its event is refused, it stays for the next pass. */
    static void release(TaskState task, StoredTable old, ByteString dataKey, Trigger trigger) {
        StoreKeys.Location location = StoreKeys.locate(dataKey);

        RetiredRow retired = location.isRow() && old.role() == StoredTable.Role.RETIRED
                ? read(task, old, old.partitionKey(location.partitionKey()), dataKey)
                : null;
        if (retired == null) {
            forget(task, dataKey);
            return;
        }
        StoredTable live = task.tables().shown(old.name());
        if (live.continues(old)) {
            RowImage image = retired.emitted.image();
            Partition partition = new Partition(task, live, image.key(), trigger);
            partition.refreshRow(image.clustering());
            partition.close();
        } else {
            try {
                delete(task, old, retired);
            } catch (Refusal refusal) {
                task.output().deferred(old.name(), refusal);
            }
        }
    }

    private static void delete(TaskState task, StoredTable old, RetiredRow retired) {
        Cause cause = task.tables().shown(old.name()).continues(old) ? Cause.SNAPSHOT : Cause.TRUNCATE;
        RowEvent deletion =
                new RowEvent(retired.emitted.image(), null, cause, task.clock().micros());
        task.output().emit(old.definition(), deletion);
        forget(task, retired.dataKey());
    }

    /** Deletes a stored value of a retired generation, with its timers. */
    static void forget(TaskState task, ByteString dataKey) {
        ByteBuffer value = task.store().get(dataKey);
        if (value != null) {
            DueTimes due = switch (StoreKeys.locate(dataKey).kind()) {
                case ROW, STATIC_ROW -> {
                    StoredRow row = StoredRow.read(value);
                    task.unsent().release(dataKey, row.emitState().status());
                    yield row.due();
                }
                case RANGES -> RangePage.read(value).due();
                case HEAD -> StoredHead.read(value).due();
            };
            task.timers().cancel(dataKey, due);
            task.store().delete(dataKey);
        }
    }

    /** A generation that was seeded from the row topic has its keys as they read back from there. */
    private static @Nullable RetiredRow find(
            TaskState task, StoredTable old, PartitionKey key, @Nullable List<ByteString> clustering) {
        try {
            RetiredRow retired = read(task, old, key, old.rowKey(key, clustering));
            PartitionKey readBack = retired == null ? RowReader.asReadBack(old.definition(), key) : key;
            return readBack.equals(key) ? retired : read(task, old, key, old.rowKey(readBack, clustering));
        } catch (UnknownFieldException newerThanTheOldGeneration) {
            return null;
        }
    }

    private static @Nullable RetiredRow read(TaskState task, StoredTable old, PartitionKey key, ByteString dataKey) {
        ByteBuffer bytes = task.store().get(dataKey);
        EmittedRow emitted = bytes == null ? null : StoredRow.read(bytes).emitted(old, key);
        return emitted == null ? null : new RetiredRow(dataKey, emitted);
    }
}
