package io.tailrace.agent.sstable;

import io.tailrace.agent.decode.RangeMarker;
import io.tailrace.agent.decode.RowDecoder;
import io.tailrace.agent.decode.RowTooLargeException;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.decode.TableLayout.Slot;
import io.tailrace.agent.sstable.files.ChunkWindow;
import io.tailrace.agent.sstable.files.SSTable;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.SortKey;
import io.tailrace.core.types.UnknownFieldException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks one data file. It stops after each partition's key and each row's clustering, so a file that waits its turn in
 * the merge holds no cells.
 */
final class DataFileScanner {
    /** Enough for any run of flags, sizes and deletions, and for most clusterings. */
    private static final int LOOKAHEAD = 256;

    private static final int MAX_KEY_BYTES = 1 << 16;
    private static final long MAX_ROW_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);
    private static final String LARGER_HEAP = "Give the agent a larger heap.";

    /** The start of a partition. Files are in this order. */
    record Partition(long offset, ByteString token, ByteString key) implements Comparable<Partition> {
        @Override
        public int compareTo(Partition other) {
            int order = token.compareTo(other.token);
            return order != 0 ? order : key.compareTo(other.key);
        }
    }

    /** What a partition holds before its rows. */
    record PartitionHeader(Deletion deletion, Row statics) {}

    /** The start of a row, or a range marker with the deletion that holds after it. Partitions are in this order. */
    record Item(
            long offset,
            int flags,
            List<ByteString> clustering,
            ByteString sortKey,
            @Nullable RangeMarker marker,
            Deletion opened)
            implements Comparable<Item> {
        @Override
        public int compareTo(Item other) {
            int order = sortKey.compareTo(other.sortKey);
            return order != 0 ? order : Boolean.compare(marker == null, other.marker == null);
        }
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    private final SSTable file;
    private final TableLayout table;
    private final List<Column> clusteringColumns;
    private final Partitioner partitioner;
    private final Statistics header;
    private final ChunkWindow window;

    DataFileScanner(SSTable file, TableLayout table, Partitioner partitioner) throws IOException {
        this.file = file;
        this.table = table;
        this.clusteringColumns = table.definition().columns(Column.Kind.CLUSTERING);
        this.partitioner = partitioner;
        this.header = Statistics.read(file.statistics(), table, partitioner);
        this.window = new ChunkWindow(file.chunks());
    }

    ChunkWindow window() {
        return window;
    }

    /** Null at the end of the file. */
    @Nullable
    Partition readPartition() throws IOException {
        long offset = window.position();
        if (window.remaining() == 0) {
            window.release();
            return null;
        }
        return decode(() -> {
            int length = Short.toUnsignedInt(window.next(Short.BYTES).getShort());
            ByteString key = ByteString.read(window.next(length), length);
            return new Partition(offset, partitioner.tokenOf(key), key);
        });
    }

    PartitionHeader readPartitionHeader() throws IOException {
        return decode(() -> {
            ByteBuffer in = window.next(LOOKAHEAD);
            Deletion deletion = file.readPartitionDeletion(in);
            boolean hasStatics = header.staticColumns.length > 0;
            return new PartitionHeader(
                    deletion, hasStatics ? readBody(rows(in).readFlags(), header.staticColumns) : Row.EMPTY);
        });
    }

    /** Null at the end of the partition. After a row's item comes {@link #readRow} or {@link #skipRow}. */
    @Nullable
    Item readItem() throws IOException {
        return decode(() -> {
                    long offset = window.position();
                    // A clustering has no length before it, so only a failure shows that it is longer than what was
                    // loaded.
                    for (int wanted = LOOKAHEAD; ; wanted *= 8) {
                        ByteBuffer in = window.next(wanted);
                        try {
                            return Optional.ofNullable(parseItem(offset, in));
                        } catch (IllegalArgumentException | BufferUnderflowException e) {
                            if (wanted > (long) MAX_KEY_BYTES * (clusteringColumns.size() + 1)) {
                                throw e;
                            }
                            window.seek(offset);
                        }
                    }
                })
                .orElse(null);
    }

    private @Nullable Item parseItem(long offset, ByteBuffer in) {
        RowDecoder rows = rows(in);
        int flags = rows.readFlags();
        if ((flags & RowDecoder.END) != 0) {
            return null;
        }
        if ((flags & RowDecoder.RANGE_MARKER) == 0) {
            List<ByteString> clustering = rows.readClustering();
            ByteString sortKey = SortKey.ofClustering(clusteringColumns, clustering);
            return new Item(offset, flags, clustering, sortKey, null, Deletion.NONE);
        }
        RangeMarker marker = rows.readMarker();
        // Its own size and that of the item before.
        VarInts.readUnsigned(in);
        VarInts.readUnsigned(in);
        if (marker.closes()) {
            header.times.readDeletion(in);
        }
        Deletion opened = marker.opens() ? header.times.readDeletion(in) : Deletion.NONE;
        ByteString sortKey = marker.after()
                ? SortKey.afterClustering(clusteringColumns, marker.prefix())
                : SortKey.ofClustering(clusteringColumns, marker.prefix());
        return new Item(offset, flags, marker.prefix(), sortKey, marker, opened);
    }

    Row readRow(Item item) throws IOException {
        return decode(() -> readBody(item.flags(), header.columns));
    }

    void skipRow() throws IOException {
        decode(() -> {
            long size = readSize();
            window.seek(window.position() + size);
            return size;
        });
    }

    private long readSize() throws IOException {
        long size = VarInts.readUnsigned(window.next(LOOKAHEAD));
        if (size < 0 || size > window.remaining()) {
            throw new IllegalArgumentException("a row is longer than the rest of the file");
        }
        return size;
    }

    private Row readBody(int flags, Slot[] columns) throws IOException {
        long size = readSize();
        if (size > MAX_ROW_BYTES) {
            throw new UnreadableSSTableException(
                    file.data().path(),
                    "the row at byte " + window.position() + " takes " + size
                            + " bytes, more than 1 GiB or an eighth of the heap",
                    LARGER_HEAP);
        }
        ByteBuffer in = window.next((int) size);
        long end = in.position() + size;
        // The size of the item before.
        VarInts.readUnsigned(in);
        Row row = rows(in).readRow(flags, columns);
        if (in.position() != end) {
            throw new IllegalArgumentException("a row's cells do not add up to its size");
        }
        window.shrink();
        return row;
    }

    private RowDecoder rows(ByteBuffer in) {
        return new RowDecoder(in, table, header.times);
    }

    private <T> T decode(Step<T> step) throws IOException {
        long offset = window.position();
        try {
            return step.run();
        } catch (RowTooLargeException e) {
            throw new UnreadableSSTableException(file.data().path(), String.valueOf(e.getMessage()), LARGER_HEAP);
        } catch (UnknownFieldException e) {
            throw UnreadableSSTableException.foreign(file.data().path(), String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException
                | BufferUnderflowException
                | IndexOutOfBoundsException
                | ArithmeticException e) {
            throw UnreadableSSTableException.damaged(file.data().path(), "at byte " + offset + " of its data", e);
        }
    }

    UnreadableSSTableException damaged(String problem) {
        return file.data().damaged("at byte " + window.position() + " of its data, " + problem);
    }
}
