package io.tailrace.events;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.encoding.AvroOut;
import io.tailrace.events.encoding.CqlValueReader;
import io.tailrace.events.encoding.CqlValueWriter;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads row events of any table back into CQL bytes, as far as they tell them. Not thread-safe. */
public final class RowReader {
    /**
     * @param row its {@code after}, or its {@code before} if it is a delete
     * @param cause a {@link Cause#label}, perhaps of a later release
     */
    public record Read(
            TableDefinition table, RowImage row, boolean deleted, long rowVersion, String cause, long timestamp) {}

    private final SchemaRegistry registry;
    private final Map<Integer, TableDefinition> tables = new HashMap<>();

    public RowReader(SchemaRegistry registry) {
        this.registry = registry;
    }

    /** A key as it reads back from a row event, which cannot tell a missing field of a tuple from a null one. */
    public static PartitionKey asReadBack(TableDefinition table, PartitionKey key) {
        List<ByteString> components = new ArrayList<>();
        for (Column column : table.columns(Column.Kind.PARTITION_KEY)) {
            ByteString value = key.components().get(column.position());
            byte[] written = new AvroOut().write(0, out -> CqlValueWriter.writeNullable(out, column.type(), value));
            components.add(orEmpty(decode(
                            written, in -> Optional.ofNullable(CqlValueReader.readNullable(in, column.type())))
                    .orElse(null)));
        }
        return PartitionKey.of(components);
    }

    /** @throws IllegalArgumentException if the bytes are no row event */
    public Read read(byte[] value) {
        TableDefinition table = tables.computeIfAbsent(
                WireFormat.schemaId(value), id -> EventSchemas.definitionOf(registry.schema(id)));
        return decode(value, in -> {
            RowImage before = readImage(in, table);
            RowImage after = readImage(in, table);
            long timestamp = EventSchemas.skipSource(in);
            return new Read(
                    table,
                    after == null ? requireNonNull(before) : after,
                    after == null,
                    in.readLong(),
                    in.readString(),
                    timestamp);
        });
    }

    @FunctionalInterface
    private interface Body<T> {
        T read(Decoder in) throws IOException;
    }

    private static <T> T decode(byte[] bytes, Body<T> body) {
        try {
            return body.read(DecoderFactory.get()
                    .binaryDecoder(bytes, WireFormat.PREFIX_BYTES, bytes.length - WireFormat.PREFIX_BYTES, null));
        } catch (IOException e) {
            throw new IllegalArgumentException("the record does not match its schema", e);
        }
    }

    private static @Nullable RowImage readImage(Decoder in, TableDefinition table) throws IOException {
        if (in.readIndex() == CqlValueWriter.NULL) {
            return null;
        }
        List<ByteString> components = new ArrayList<>();
        List<ByteString> clustering = new ArrayList<>();
        Map<String, ByteString> values = new HashMap<>();
        boolean isStaticRow = !table.columns(Column.Kind.STATIC).isEmpty();
        for (Column column : table.visibleColumns()) {
            ByteString value = CqlValueReader.readNullable(in, column.type());
            if (column.isKey()) {
                (column.kind() == Column.Kind.CLUSTERING ? clustering : components).add(orEmpty(value));
                isStaticRow &= column.kind() != Column.Kind.CLUSTERING || value == null;
            } else if (value != null) {
                values.put(column.name(), value);
            }
        }
        return new RowImage(PartitionKey.of(components), isStaticRow ? null : clustering, values);
    }

    private static ByteString orEmpty(@Nullable ByteString value) {
        return value == null ? ByteString.EMPTY : value;
    }
}
