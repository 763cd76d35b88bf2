package io.tailrace.events;

import static io.tailrace.events.encoding.CqlValueWriter.PRESENT;
import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.merge.RowBytes;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.events.encoding.CqlValueReader;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads change events of any table, each under the definition that its schema carries. Not thread-safe. */
public final class ChangeReader {
    private static final int MAX_CACHED_SCHEMAS = 10_000;

    private record Layout(TableDefinition table, List<Column> columns) {}

    /** An event without who published it, when and from where: what is the same in every replica's copy of a change. */
    @SuppressWarnings("ArrayRecordComponent") // Contents are compared by their digests.
    public record Content(TableName table, byte[] event, int originStart, int originEnd) {
        /** The schema's id, the scope, the generation and all of the change. */
        public void feed(MessageDigest digest) {
            digest.update(event, 0, originStart);
            digest.update(event, originEnd, event.length - originEnd);
        }
    }

    private final SchemaRegistry registry;
    private final Map<Integer, Layout> layouts = new HashMap<>();
    private @Nullable BinaryDecoder decoder;

    public ChangeReader(SchemaRegistry registry) {
        this.registry = registry;
    }

    /**
     * Events written with one schema share one {@link TableDefinition} instance.
     *
     * @throws RegistryUnavailableException if its schema cannot be fetched now; any other exception means that the bytes
     *     are no change event
     */
    public ChangeEvent read(byte[] value) {
        Layout layout = layout(WireFormat.schemaId(value));
        try {
            return read(open(value), layout);
        } catch (IOException e) {
            throw mismatch(e);
        }
    }

    /** Finds an event's content without decoding it. It throws as {@link #read} does, but reads only the start. */
    public Content content(byte[] value) {
        TableName table = layout(WireFormat.schemaId(value)).table().name();
        BinaryDecoder in = open(value);
        try {
            in.skipString(); // op
            in.skipString(); // scope
            int originStart = value.length - in.inputStream().available();
            in.readLong();
            EventSchemas.skipSource(in);
            in.skipString(); // snapshot
            skipPosition(in);
            return new Content(
                    table, value, originStart, value.length - in.inputStream().available());
        } catch (IOException e) {
            throw mismatch(e);
        }
    }

    private BinaryDecoder open(byte[] value) {
        decoder = DecoderFactory.get()
                .binaryDecoder(value, WireFormat.PREFIX_BYTES, value.length - WireFormat.PREFIX_BYTES, decoder);
        return decoder;
    }

    private static IllegalArgumentException mismatch(IOException cause) {
        return new IllegalArgumentException("the record does not match its schema", cause);
    }

    private Layout layout(int schemaId) {
        if (layouts.size() > MAX_CACHED_SCHEMAS) {
            layouts.clear();
        }
        return layouts.computeIfAbsent(schemaId, id -> {
            Schema schema = registry.schema(id);
            TableDefinition table = EventSchemas.definitionOf(schema);
            if (schema.getField("other_cells") == null) {
                throw new IllegalArgumentException(schema.getFullName() + " is not the schema of a change event");
            }
            return new Layout(table, table.visibleColumns());
        });
    }

    private static ChangeEvent read(Decoder in, Layout layout) throws IOException {
        in.skipString();
        String scope = in.readString();
        long publishedAt = in.readLong();
        EventSchemas.skipSource(in);
        boolean snapshot = Boolean.parseBoolean(in.readString());
        skipPosition(in);
        long generation = in.readLong();
        Cell marker = in.readIndex() == PRESENT ? CellCodec.readLifetime(in, ByteString.EMPTY) : null;
        Deletion deletion = in.readIndex() == PRESENT
                ? new Deletion(in.readLong(), in.readLong() / ChangeSchema.MICROS_PER_SECOND)
                : Deletion.NONE;

        in.readIndex();
        List<ByteString> components = new ArrayList<>();
        List<ByteString> clustering = new ArrayList<>();
        Map<String, ColumnData> regular = new HashMap<>();
        Map<String, ColumnData> statics = new HashMap<>();
        for (Column column : layout.columns()) {
            if (in.readIndex() == PRESENT) {
                ColumnData data = CellCodec.read(in, column.type());
                switch (column.kind()) {
                    case PARTITION_KEY -> components.add(((Cell) data).value());
                    case CLUSTERING -> clustering.add(((Cell) data).value());
                    case STATIC -> statics.put(column.name(), data);
                    case REGULAR -> regular.put(column.name(), data);
                }
            }
        }
        Change.Bound start = readBound(in);
        Change.Bound end = readBound(in);
        if (in.readIndex() == PRESENT) {
            ByteBuffer others = CqlValueReader.readBytes(in).buffer();
            regular.putAll(RowBytes.read(others).columns());
            statics.putAll(RowBytes.read(others).columns());
        }

        PartitionKey key = PartitionKey.of(components);
        Change change = switch (scope) {
            case ChangeSchema.ROW, ChangeSchema.STATIC ->
                new Change.RowChange(
                        key,
                        scope.equals(ChangeSchema.ROW) ? clustering : null,
                        new Row(marker, deletion, regular),
                        new Row(null, Deletion.NONE, statics));
            case ChangeSchema.RANGE ->
                new Change.RangeDeletion(
                        key,
                        requireNonNull(start, "a range has no start"),
                        requireNonNull(end, "a range has no end"),
                        deletion);
            case ChangeSchema.PARTITION -> new Change.PartitionDeletion(key, deletion);
            default -> throw new IllegalArgumentException("a change event has an unknown scope; upgrade Tailrace");
        };
        return new ChangeEvent(layout.table(), change, generation, snapshot, publishedAt);
    }

    private static void skipPosition(Decoder in) throws IOException {

        in.skipString(); // cluster
        in.skipString(); // node
        in.skipString(); // file
        in.readLong(); // pos
    }

    private static Change.@Nullable Bound readBound(Decoder in) throws IOException {
        if (in.readIndex() != PRESENT) {
            return null;
        }
        boolean inclusive = in.readString().startsWith(ChangeSchema.INCLUSIVE);
        List<ByteString> prefix = CellCodec.readArray(in, () -> {
            in.skipString(); // name
            in.skipString(); // value
            in.skipString(); // type
            return CqlValueReader.readBytes(in);
        });
        return new Change.Bound(prefix, inclusive);
    }
}
