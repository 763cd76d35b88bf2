package io.tailrace.events;

import static io.tailrace.events.encoding.CqlValueWriter.NULL;
import static io.tailrace.events.encoding.CqlValueWriter.PRESENT;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
import io.tailrace.core.merge.RowBytes;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.SortKey;
import io.tailrace.events.encoding.AvroOut;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.events.encoding.KeyWriter;
import io.tailrace.events.encoding.Subject;
import io.tailrace.events.encoding.ValueText;
import io.tailrace.registry.SchemaRegistry;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Turns the changes of one table, under one definition, into change events. They are <b>lossless</b>: {@link
 * ChangeReader} gives the same change back, less what a dropped column hides and the values of excluded columns. Not
 * thread-safe.
 */
public final class ChangeWriter {
    private final EventSchemas.SourceWriter source;
    private final TableDefinition table;
    private final List<Column> columns;
    private final Set<String> columnNames;
    private final List<Column> clusteringColumns;
    private final KeyWriter keys;
    private final int schemaId;
    private final AvroOut out = new AvroOut();

    // Changes come from one file for long.
    private @Nullable Origin lastOrigin;
    private byte[] lastOriginStrings = {};

    /**
     * Registers the table's schema.
     *
     * @throws SchemaRejectedException if the registry refuses it; {@link #write} may throw this too, for the key
     */
    public ChangeWriter(SchemaRegistry registry, String prefix, String topic, TableDefinition table) {
        this.source = new EventSchemas.SourceWriter(prefix, table.name());
        this.table = table;
        this.columns = table.visibleColumns();
        this.columnNames = columns.stream()
                .filter(column -> !column.isKey())
                .map(Column::name)
                .collect(Collectors.toSet());
        this.clusteringColumns = table.columns(Column.Kind.CLUSTERING);
        this.keys = new KeyWriter(registry, topic, table, CqlParameters.CHANGE_EVENTS);
        this.schemaId = new Subject(registry, topic + "-value")
                .register(table, definition -> ChangeSchema.of(topic, definition));
    }

    /**
     * Registers the schema of the keys too, which otherwise waits for the first of them.
     *
     * @throws SchemaRejectedException if the registry refuses it
     */
    public void prepareKeys() {
        keys.prepare();
    }

    /**
     * Applies {@link TableDefinition#withoutDropped} and {@link TableDefinition#conceal} itself.
     *
     * @throws UnknownFieldException if a value was written after an ALTER TYPE that the definition lacks
     */
    public EncodedRecord write(Change change, Origin origin, long nowMillis) {
        Change.RowChange cells = cellsOf(change);
        byte[] value = out.write(schemaId, encoder -> {
            Row row = cells.row();
            encoder.writeString(operation(change, cells));
            encoder.writeString(scope(change, cells));
            encoder.writeLong(nowMillis);
            writeSource(encoder, change, origin);
            encoder.writeIndex(row.marker() == null ? NULL : PRESENT);
            if (row.marker() != null) {
                CellCodec.writeLifetime(encoder, row.marker());
            }
            encoder.writeIndex(row.deletion().isNone() ? NULL : PRESENT);
            if (!row.deletion().isNone()) {
                encoder.writeLong(row.deletion().timestamp());
                encoder.writeLong(row.deletion().second() * ChangeSchema.MICROS_PER_SECOND);
            }
            encoder.writeIndex(PRESENT);
            int written = writeColumns(encoder, cells);
            writeRange(encoder, change);
            writeOtherCells(encoder, cells, written);
        });
        return new EncodedRecord(keys.write(change.key(), cells.clustering()), value);
    }

    /** Every kind of change is laid out like a row's: a range or a partition has only the deletion. */
    private Change.RowChange cellsOf(Change change) {
        if (change instanceof Change.RowChange write) {
            return new Change.RowChange(
                    write.key(), write.clustering(), publishable(write.row()), publishable(write.statics()));
        }
        Deletion deletion = change instanceof Change.RangeDeletion range
                ? range.deletion()
                : ((Change.PartitionDeletion) change).deletion();
        return new Change.RowChange(change.key(), null, new Row(null, deletion, Map.of()), Row.EMPTY);
    }

    private Row publishable(Row row) {
        return table.conceal(table.withoutDropped(row));
    }

    /** Whether {@link #write} has failed on bytes that are no value of their type. The message may quote them. */
    public static boolean isBadValue(RuntimeException e) {
        return e instanceof IllegalArgumentException
                || e instanceof BufferUnderflowException
                || e instanceof IndexOutOfBoundsException
                || e instanceof ArithmeticException
                || e instanceof ClassCastException;
    }

    private static String operation(Change change, Change.RowChange cells) {
        Row row = cells.row();
        if (change instanceof Change.RangeDeletion) {
            return "r";
        }
        if (row.marker() != null) {
            return "i";
        }
        return !row.deletion().isNone() && row.columns().isEmpty() ? "d" : "u";
    }

    private static String scope(Change change, Change.RowChange cells) {
        if (change instanceof Change.RowChange) {
            return cells.clustering() == null ? ChangeSchema.STATIC : ChangeSchema.ROW;
        }
        return change instanceof Change.RangeDeletion ? ChangeSchema.RANGE : ChangeSchema.PARTITION;
    }

    private void writeSource(Encoder encoder, Change change, Origin origin) throws IOException {
        source.write(encoder, change.maxTimestamp());
        if (lastOrigin == null || !lastOrigin.isFileOf(origin)) {
            lastOrigin = origin;
            lastOriginStrings = AvroOut.strings(
                    Boolean.toString(origin.snapshot()), origin.cluster(), origin.node(), origin.file());
        }
        encoder.writeFixed(lastOriginStrings);
        encoder.writeLong(origin.position());
        encoder.writeLong(origin.generation());
    }

    /** Returns how many of the columns that the change touches it has written. */
    private int writeColumns(Encoder encoder, Change.RowChange cells) throws IOException {
        int written = 0;
        for (Column column : columns) {
            if (column.isKey()) {
                List<ByteString> parts = column.kind() == Column.Kind.CLUSTERING
                        ? cells.clustering()
                        : cells.key().components();
                encoder.writeIndex(parts == null ? NULL : PRESENT);
                if (parts != null) {
                    CellCodec.writeKey(
                            encoder,
                            column.type(),
                            parts.get(column.position()),
                            cells.row().deletion());
                }
            } else {
                Row row = column.kind() == Column.Kind.STATIC ? cells.statics() : cells.row();
                ColumnData data = row.columns().get(column.name());
                encoder.writeIndex(data == null ? NULL : PRESENT);
                if (data != null) {
                    CellCodec.write(encoder, column.type(), data);
                    written++;
                }
            }
        }
        return written;
    }

    private void writeRange(Encoder encoder, Change change) throws IOException {
        if (change instanceof Change.RangeDeletion range) {
            writeBound(encoder, range.start(), "_START_BOUND");
            writeBound(encoder, range.end(), "_END_BOUND");
        } else {
            encoder.writeIndex(NULL);
            encoder.writeIndex(NULL);
        }
    }

    private void writeBound(Encoder encoder, Change.Bound bound, String side) throws IOException {
        encoder.writeIndex(PRESENT);
        encoder.writeString((bound.inclusive() ? ChangeSchema.INCLUSIVE : ChangeSchema.EXCLUSIVE) + side);
        encoder.setItemCount(bound.prefix().size());
        for (int i = 0; i < bound.prefix().size(); i++) {
            Column column = clusteringColumns.get(i);
            ByteString value = bound.prefix().get(i);
            // The reconciler must be able to place the bound under this definition: fail here if it could not.
            SortKey.of(column.type(), value);
            encoder.writeString(column.name());
            encoder.writeString(ValueText.of(column.type(), value));
            encoder.writeString(column.type().toCql());
            encoder.writeBytes(value.array());
        }
        encoder.writeArrayEnd();
    }

    /** Cells with no field: those of excluded columns, and future-dated ones of dropped columns. */
    private void writeOtherCells(Encoder encoder, Change.RowChange cells, int written) throws IOException {
        if (written == cells.row().columns().size() + cells.statics().columns().size()) {
            encoder.writeIndex(NULL);
            return;
        }
        ByteSink bytes = new ByteSink();
        for (Row row : List.of(cells.row(), cells.statics())) {
            RowBytes.write(
                    bytes,
                    new Row(null, Deletion.NONE, row.columns())
                            .mapColumns((name, data) -> columnNames.contains(name) ? null : data));
        }
        encoder.writeIndex(PRESENT);
        encoder.writeBytes(bytes.toArray());
    }
}
