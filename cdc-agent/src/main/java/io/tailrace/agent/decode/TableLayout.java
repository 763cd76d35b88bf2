package io.tailrace.agent.decode;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A table's definition, arranged for decoding. Not for use by several threads. */
public final class TableLayout {
    /** A column that can hold cells: one that exists, or one that was dropped. */
    public record Slot(String name, CqlType type, int width, boolean multiCell) {
        static Slot of(String name, CqlType type) {
            if (type.isMultiCell() && isOpaque(type.pathType())) {
                // The order of such paths is unknown. Their column is only ever concealed or parked, so any will do.
                return of(name, new CqlType.SetOf(NativeType.BLOB, false));
            }
            return new Slot(name, type, type.fixedLength(), type.isMultiCell());
        }

        private static boolean isOpaque(CqlType type) {
            return type instanceof CqlType.Custom || type.parts().stream().anyMatch(Slot::isOpaque);
        }
    }

    private final TableDefinition definition;
    private final boolean captured;
    private final boolean hasCounters;
    private final int keyComponents;
    private final int[] clusteringWidths;
    private final Map<ByteString, Slot> slots = new HashMap<>();
    // An application repeats its statements, so the last list of names is likely to be the next.
    private byte[] lastNames = {0};
    private Slot[] lastSlots = {};

    public TableLayout(TableDefinition definition, boolean captured) {
        this.definition = definition;
        this.captured = captured;
        this.hasCounters = definition.columns().stream().anyMatch(column -> column.type() == NativeType.COUNTER);
        this.keyComponents = definition.columns(Column.Kind.PARTITION_KEY).size();
        this.clusteringWidths = definition.columns(Column.Kind.CLUSTERING).stream()
                .mapToInt(column -> column.type().fixedLength())
                .toArray();
        definition.dropped().forEach(column -> add(column.name(), column.type()));
        definition.columns().stream()
                .filter(column -> !column.isKey())
                .forEach(column -> add(column.name(), column.type()));
    }

    private void add(String name, CqlType type) {
        slots.put(ByteString.utf8(name), Slot.of(name, type));
    }

    public TableDefinition definition() {
        return definition;
    }

    public boolean isCaptured() {
        return captured;
    }

    public boolean hasCounters() {
        return hasCounters;
    }

    public int keyComponents() {
        return keyComponents;
    }

    int clusteringSize() {
        return clusteringWidths.length;
    }

    int clusteringWidth(int index) {
        return clusteringWidths[index];
    }

    /** @throws IllegalArgumentException if the table never had such a column */
    public Slot slot(ByteString name) {
        Slot slot = slots.get(name);
        if (slot == null) {
            throw new IllegalArgumentException("it writes to the unknown column "
                    + new String(name.array(), 0, Math.min(name.size(), 64), StandardCharsets.UTF_8));
        }
        return slot;
    }

    /** Reads a count of column names, and those, from a heap buffer. */
    Slot[] readColumns(ByteBuffer in) {
        int start = in.arrayOffset() + in.position();
        if (in.remaining() >= lastNames.length
                && Arrays.equals(in.array(), start, start + lastNames.length, lastNames, 0, lastNames.length)) {
            in.position(in.position() + lastNames.length);
            return lastSlots;
        }
        Slot[] found = new Slot[RowDecoder.readCount(in)];
        for (int i = 0; i < found.length; i++) {
            found[i] = slot(VarInts.readBytes(in));
        }
        lastNames = Arrays.copyOfRange(in.array(), start, in.arrayOffset() + in.position());
        lastSlots = found;
        return found;
    }
}
