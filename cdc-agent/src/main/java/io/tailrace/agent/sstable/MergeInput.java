package io.tailrace.agent.sstable;

import static java.util.Objects.requireNonNull;

import io.tailrace.agent.sstable.DataFileScanner.Item;
import io.tailrace.agent.sstable.DataFileScanner.Partition;
import io.tailrace.agent.sstable.DataFileScanner.PartitionHeader;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One file's place in the merge. It checks the file's order, on which the merge depends. */
final class MergeInput {
    final int index;
    private final DataFileScanner scanner;
    private @Nullable Partition partition;
    private @Nullable Item item;

    /** Where the next item or the partition's end lies; 0 until the partition is entered. */
    private long itemOffset;

    /** The last marker passed, while its range is open. */
    private @Nullable Item range;

    /** Starts before the partition at the offset. */
    MergeInput(int index, DataFileScanner scanner, long offset) throws IOException {
        this.index = index;
        this.scanner = scanner;
        scanner.window().seek(offset);
        partition = scanner.readPartition();
        // Most of a levelled table's files wait long for their first turn.
        scanner.window().release();
    }

    boolean hasPartition() {
        return partition != null;
    }

    Partition partition() {
        return requireNonNull(partition);
    }

    PartitionKey key(int components) throws IOException {
        try {
            return PartitionKey.parse(partition().key(), components);
        } catch (IllegalArgumentException e) {
            throw scanner.damaged("a partition key does not fit the table");
        }
    }

    boolean hasItem() {
        return item != null;
    }

    Item item() {
        return requireNonNull(item);
    }

    /** The range deletion that this file has over the current place. */
    Deletion rangeDeletion() {
        return range == null ? Deletion.NONE : range.opened();
    }

    PartitionHeader enter() throws IOException {
        PartitionHeader top = scanner.readPartitionHeader();
        nextItem();
        return top;
    }

    /** Goes on from a place in the partition that was just entered. */
    void jumpTo(SnapshotCursor.Place place) throws IOException {
        range = place.range() == 0 ? null : itemAt(place.range());
        scanner.window().seek(place.item());
        item = null;
        nextItem();
    }

    /** Loses the place: {@link #jumpTo} must follow. */
    Item itemAt(long offset) throws IOException {
        scanner.window().seek(offset);
        return requireNonNull(scanner.readItem());
    }

    Row takeRow() throws IOException {
        Row row = scanner.readRow(item());
        nextItem();
        return row;
    }

    /** Passes a marker, or a row without decoding it. */
    void pass() throws IOException {
        Item passed = item();
        if (passed.marker() == null) {
            scanner.skipRow();
        } else if (passed.marker().closes() == (range == null)) {
            throw scanner.damaged("the bounds of range deletions do not pair up");
        } else {
            range = passed.marker().opens() ? passed : null;
        }
        nextItem();
    }

    private void nextItem() throws IOException {
        Item previous = item;
        itemOffset = scanner.window().position();
        item = scanner.readItem();
        if (item == null && range != null) {
            throw scanner.damaged("a range deletion has no end");
        }
        if (item != null && previous != null && item.compareTo(previous) < 0) {
            throw scanner.damaged("rows are out of order");
        }
    }

    /** Passes the rest of the partition, and stops before the next. */
    void leave() throws IOException {
        while (hasItem()) {
            pass();
        }
        Partition previous = partition();
        itemOffset = 0;
        partition = scanner.readPartition();
        if (partition != null && partition.compareTo(previous) <= 0) {
            throw scanner.damaged("partitions are out of order");
        }
    }

    SnapshotCursor.Place place() {
        return new SnapshotCursor.Place(
                partition == null ? length() : partition.offset(), itemOffset, range == null ? 0 : range.offset());
    }

    long length() {
        return scanner.window().length();
    }
}
