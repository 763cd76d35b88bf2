package io.tailrace.agent.sstable;

import io.tailrace.agent.decode.RowDecoder;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.decode.TableLayout.Slot;
import io.tailrace.agent.decode.TimeBase;
import io.tailrace.agent.sstable.files.Component;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.types.Column;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What {@code Statistics.db} says of how the rows were written: the base of their times, and their columns. */
final class Statistics {
    private static final int MAX_BYTES = 16 << 20;
    private static final int VALIDATION_SECTION = 0;
    private static final int HEADER_SECTION = 3;
    private static final int ENTRY_BYTES = 2 * Integer.BYTES;

    final TimeBase times;
    final Slot[] staticColumns;
    final Slot[] columns;
    private final Component file;
    private final TableLayout table;

    private Statistics(Component file, TableLayout table, Partitioner partitioner) throws IOException {
        this.file = file;
        this.table = table;
        ByteBuffer all = file.read(0, (int) file.size());
        ByteBuffer validation = section(file, all, VALIDATION_SECTION);
        String writtenUnder = text(ByteString.read(validation, validation.getShort()));
        if (!partitioner.isNamed(writtenUnder)) {
            throw foreign("it was written under " + writtenUnder + ", and the node uses " + partitioner);
        }
        ByteBuffer header = section(file, all, HEADER_SECTION);
        times = TimeBase.read(header);
        checkKey(header);
        staticColumns = readColumns(header);
        columns = readColumns(header);
    }

    static Statistics read(Component file, TableLayout table, Partitioner partitioner) throws IOException {
        if (file.size() > MAX_BYTES) {
            throw file.damaged("it is larger than 16 MiB");
        }
        try {
            return new Statistics(file, table, partitioner);
        } catch (IllegalArgumentException
                | BufferUnderflowException
                | IndexOutOfBoundsException
                | ArithmeticException e) {
            throw UnreadableSSTableException.damaged(file.path(), "in its sections", e);
        }
    }

    /**
     * The file holds a count, each section's kind and offset, and the sections. A checksum follows each of these; the
     * second covers the count too. All are verified.
     */
    static ByteBuffer section(Component file, ByteBuffer all, int wanted) throws IOException {
        verify(file, all, 0, Integer.BYTES);
        int count = all.getInt(0);
        ByteBuffer entries = all.slice(2 * Integer.BYTES, Math.multiplyExact(count, ENTRY_BYTES) + Integer.BYTES);
        ByteBuffer counted = ByteBuffer.allocate(Integer.BYTES + entries.limit())
                .putInt(count)
                .put(entries.duplicate());
        verify(file, counted, 0, counted.limit() - Integer.BYTES);
        ByteBuffer found = null;
        for (int i = 0; i < count; i++) {
            int start = entries.getInt(i * ENTRY_BYTES + Integer.BYTES);
            int end = i + 1 < count ? entries.getInt((i + 1) * ENTRY_BYTES + Integer.BYTES) : all.limit();
            int length = end - start - Integer.BYTES;
            verify(file, all, start, length);
            if (entries.getInt(i * ENTRY_BYTES) == wanted) {
                found = all.slice(start, length);
            }
        }
        if (found == null) {
            throw file.damaged("it lacks section " + wanted);
        }
        return found;
    }

    private static void verify(Component file, ByteBuffer bytes, int from, int length) throws IOException {
        if (Component.checksum(bytes, from, length) != bytes.getInt(from + length)) {
            throw file.damaged("it fails its checksum");
        }
    }

    private void checkKey(ByteBuffer header) throws IOException {
        readType(header);
        List<Column> clustering = table.definition().columns(Column.Kind.CLUSTERING);
        boolean fits = RowDecoder.readCount(header) == clustering.size();
        for (int i = 0; fits && i < clustering.size(); i++) {
            StoredType stored = readType(header);
            int width = clustering.get(i).type().fixedLength();
            fits = stored.reversed() == clustering.get(i).descending() && stored.widthOr(width) == width;
        }
        if (!fits) {
            throw foreign("its clustering columns are not those of "
                    + table.definition().name());
        }
    }

    /** A column that was dropped and added again may have had another type, so the file's own widths count. */
    private Slot[] readColumns(ByteBuffer header) throws IOException {
        Slot[] slots = new Slot[RowDecoder.readCount(header)];
        for (int i = 0; i < slots.length; i++) {
            Slot slot = slot(VarInts.readBytes(header));
            StoredType stored = readType(header);
            if (stored.isMultiCell() != slot.multiCell()) {
                throw foreign("its column " + slot.name() + " does not fit the type "
                        + slot.type().toCql());
            }
            int width = stored.widthOr(slot.width());
            slots[i] = width == slot.width() ? slot : new Slot(slot.name(), slot.type(), width, false);
        }
        return slots;
    }

    private Slot slot(ByteString name) throws IOException {
        try {
            return table.slot(name);
        } catch (IllegalArgumentException unknown) {
            throw foreign("it has the column " + text(name) + ", which "
                    + table.definition().name() + " lacks");
        }
    }

    private static StoredType readType(ByteBuffer header) {
        return StoredType.parse(text(VarInts.readBytes(header)));
    }

    private static String text(ByteString bytes) {
        return new String(bytes.array(), StandardCharsets.UTF_8);
    }

    private UnreadableSSTableException foreign(String cause) {
        return UnreadableSSTableException.foreign(file.path(), cause);
    }
}
