package io.tailrace.agent.decode;

import io.tailrace.agent.decode.TableLayout.Slot;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Counter;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.Elements.Element;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cassandra's encoding of clusterings, rows and cells, which commit logs and SSTables share. For a table that is not
 * captured it only finds where they end, and interprets no value.
 */
public final class RowDecoder {
    /** In a row's flags: there is no row, for the partition has ended. */
    public static final int END = 0x01;

    /** In a row's flags: a {@link RangeMarker} follows instead. */
    public static final int RANGE_MARKER = 0x02;

    private static final int ROW_TIMESTAMP = 0x04;
    private static final int ROW_TTL = 0x08;
    private static final int ROW_DELETION = 0x10;
    private static final int ROW_ALL_COLUMNS = 0x20;
    private static final int ROW_COMPLEX_DELETIONS = 0x40;
    private static final int SECOND_FLAGS = 0x80;

    private static final int CELL_TOMBSTONE = 0x01;
    private static final int CELL_EXPIRING = 0x02;
    private static final int CELL_EMPTY = 0x04;
    private static final int CELL_ROW_TIMESTAMP = 0x08;
    private static final int CELL_ROW_TTL = 0x10;

    private static final int COMPONENTS_PER_HEADER = 32;

    /** An element of a few bytes takes some 200 in the heap, and its event must fit beside it. */
    private static final long MAX_ELEMENTS = Runtime.getRuntime().maxMemory() / 512;

    private final ByteBuffer in;
    private final TableLayout table;
    private final TimeBase times;
    private ByteString lastPath = ByteString.EMPTY;
    private long elementsInRow;

    public RowDecoder(ByteBuffer in, TableLayout table, TimeBase times) {
        this.in = in;
        this.table = table;
        this.times = times;
    }

    /** A count of things that each take at least a byte, so that nothing larger than the input is allocated. */
    public static int readCount(ByteBuffer in) {
        return below(VarInts.readUnsigned(in), in.remaining() + 1);
    }

    private static int below(long value, int limit) {
        if (value < 0 || value >= limit) {
            throw new IllegalArgumentException("a count or an index is out of range");
        }
        return (int) value;
    }

    /** The second byte only says that a row is static, which its place says too, or concerns views. */
    public int readFlags() {
        int flags = in.get();
        if ((flags & SECOND_FLAGS) != 0) {
            in.get();
        }
        return flags;
    }

    /** Reads a marker up to its deletions. */
    public RangeMarker readMarker() {
        int kind = in.get();
        return RangeMarker.of(kind, readClustering(Short.toUnsignedInt(in.getShort())));
    }

    public List<ByteString> readClustering() {
        return readClustering(table.clusteringSize());
    }

    private List<ByteString> readClustering(int size) {
        ByteString[] values = new ByteString[below(size, table.clusteringSize() + 1)];
        long header = 0;
        for (int i = 0; i < size; i++) {
            header = i % COMPONENTS_PER_HEADER == 0 ? VarInts.readUnsigned(in) : header >>> 2;
            if ((header & 2) != 0 && table.isCaptured()) {
                throw new IllegalArgumentException("a clustering column is null, as only COMPACT STORAGE allows");
            }
            values[i] = (header & 3) != 0 ? ByteString.EMPTY : readValue(table.clusteringWidth(i));
        }
        return Arrays.asList(values);
    }

    /** Reads what follows a row's flags and clustering. */
    public Row readRow(int flags, Slot[] columns) {
        elementsInRow = 0;
        Cell marker = null;
        if ((flags & ROW_TIMESTAMP) != 0) {
            long timestamp = times.readTimestamp(in);
            marker = (flags & ROW_TTL) == 0
                    ? Cell.live(timestamp, ByteString.EMPTY)
                    : new Cell(timestamp, times.readTtl(in), times.readSecond(in), ByteString.EMPTY);
        }
        Deletion deletion = (flags & ROW_DELETION) == 0 ? Deletion.NONE : times.readDeletion(in);
        BitSet absent = (flags & ROW_ALL_COLUMNS) == 0 ? readAbsent(columns.length) : null;
        Map<String, ColumnData> data = new HashMap<>();
        for (int i = 0; i < columns.length; i++) {
            if (absent == null || !absent.get(i)) {
                Slot column = columns[i];
                ColumnData cells =
                        column.multiCell() ? readElements(column, flags, marker) : readSingle(column, marker);
                if (cells != null) {
                    data.put(column.name(), cells);
                }
            }
        }
        return new Row(marker, deletion, data);
    }

    /** A bitmap under 64 columns. From there on, the indexes of the present or the absent ones, whichever are fewer. */
    private BitSet readAbsent(int columns) {
        long first = VarInts.readUnsigned(in);
        if (columns < Long.SIZE) {
            return BitSet.valueOf(new long[] {first});
        }
        int missing = below(first, columns + 1);
        boolean listsPresent = columns - missing < columns / 2;
        BitSet listed = new BitSet(columns);
        for (int left = listsPresent ? columns - missing : missing; left > 0; left--) {
            listed.set(below(VarInts.readUnsigned(in), columns));
        }
        if (listsPresent) {
            listed.flip(0, columns);
        }
        return listed;
    }

    private ColumnData readSingle(Slot column, @Nullable Cell marker) {
        Cell cell = readCell(column, marker);
        return column.type() == NativeType.COUNTER && table.isCaptured() ? Counter.of(cell) : cell;
    }

    private @Nullable ColumnData readElements(Slot column, int rowFlags, @Nullable Cell marker) {
        Deletion deletion = (rowFlags & ROW_COMPLEX_DELETIONS) == 0 ? Deletion.NONE : times.readDeletion(in);
        List<Element> elements = new ArrayList<>();
        int count = readCount(in);
        elementsInRow += count;
        if (table.isCaptured() && elementsInRow > MAX_ELEMENTS) {
            throw new RowTooLargeException(MAX_ELEMENTS);
        }
        for (int left = count; left > 0; left--) {
            Cell cell = readCell(column, marker);
            if (table.isCaptured()) {
                elements.add(new Element(lastPath, cell));
            }
        }
        return table.isCaptured() && !(elements.isEmpty() && deletion.isNone())
                ? Elements.of(column.type(), deletion, elements)
                : null;
    }

    /** Leaves an element's path in {@link #lastPath}. */
    private Cell readCell(Slot column, @Nullable Cell marker) {
        int flags = in.get();
        long timestamp = (flags & CELL_ROW_TIMESTAMP) == 0
                ? times.readTimestamp(in)
                : required(marker).timestamp();
        long second = Cell.NEVER;
        int ttl = 0;
        if ((flags & CELL_ROW_TTL) != 0) {
            second = required(marker).second();
            ttl = required(marker).ttl();
        } else if ((flags & (CELL_TOMBSTONE | CELL_EXPIRING)) != 0) {
            second = times.readSecond(in);
            ttl = (flags & CELL_EXPIRING) == 0 ? 0 : times.readTtl(in);
        }
        if (column.multiCell()) {
            lastPath = VarInts.readBytes(in);
        }
        ByteString value = (flags & CELL_EMPTY) == 0 ? readValue(column.width()) : ByteString.EMPTY;
        return (flags & CELL_TOMBSTONE) == 0
                ? new Cell(timestamp, ttl, second, value)
                : Cell.tombstone(timestamp, second);
    }

    private static Cell required(@Nullable Cell marker) {
        if (marker == null) {
            throw new IllegalArgumentException("a cell takes its time from a row that has none");
        }
        return marker;
    }

    private ByteString readValue(int width) {
        return width == CqlType.VARIABLE_LENGTH ? VarInts.readBytes(in) : ByteString.read(in, width);
    }
}
