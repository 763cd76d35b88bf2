package io.tailrace.events.encoding;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes record keys. A row's key bytes hold a schema id and must never change, or compaction would keep two versions of
 * the row. So each key is written with the oldest of its table's schemas that can hold it, whatever has been renamed
 * since; only a value that uses a field added to a user type needs a later one.
 */
public final class KeyWriter {
    private record Candidate(int id, List<CqlType> types) {}

    private final Subject keys;
    private final Subject values;
    private final TableDefinition table;
    private final Function<TableDefinition, Schema> schema;
    private final List<CqlType> types;
    private final AvroOut out = new AvroOut();
    private List<Candidate> candidates;

    public KeyWriter(SchemaRegistry registry, String topic, TableDefinition table, String events) {
        this.keys = new Subject(registry, topic + "-key");
        this.values = new Subject(registry, topic + "-value");
        this.table = table;
        this.schema = definition -> schema(topic, definition, events);
        this.types = keyTypes(table);
        this.candidates = registered();
    }

    /** @param clustering null for a static-only row, and for a change to a range or partition */
    public byte[] write(PartitionKey key, @Nullable List<ByteString> clustering) {
        List<ByteString> parts = key.components();
        if (clustering != null && !clustering.isEmpty()) {
            parts = new ArrayList<>(parts);
            parts.addAll(clustering);
        }
        byte[] bytes = writeWithOldest(parts);
        if (bytes == null) {
            registerNewest();
            bytes = writeWithOldest(parts);
        }
        if (bytes == null) {
            throw new IllegalArgumentException("a key has more fields than its type is known to have");
        }
        return bytes;
    }

    public void prepare() {
        if (candidates.isEmpty()) {
            registerNewest();
        }
    }

    private void registerNewest() {
        int id = keys.append(table, schema);
        // Another process may have registered a fitting schema a moment earlier; then that one counts.
        candidates = Stream.concat(registered().stream(), Stream.of(new Candidate(id, types)))
                .toList();
    }

    private byte @Nullable [] writeWithOldest(List<ByteString> parts) {
        for (Candidate candidate : candidates) {
            try {
                return out.write(candidate.id(), encoder -> {
                    for (int i = 0; i < types.size(); i++) {
                        CqlValueWriter.writeNullable(
                                encoder, candidate.types().get(i), i < parts.size() ? parts.get(i) : null);
                    }
                });
            } catch (UnknownFieldException tooOld) {
                // A later schema has the field.
            }
        }
        return null;
    }

    private List<Candidate> registered() {
        List<Subject.Version> alike = keys.versions().stream()
                .filter(version -> EventSchemas.isOurs(version.schema()) && table.hasKeyLike(definitionOf(version)))
                .toList();
        // A table that release 0.1.0 has written events of keeps the key bytes that it got there.
        boolean inherits = alike.stream().anyMatch(key -> !isOwn(key) && EventSchemas.sharesKeys(key.schema()))
                && values.versions().stream()
                        .anyMatch(value -> isOwn(value) && EventSchemas.sharesKeys(value.schema()));
        return alike.stream()
                .filter(key -> isOwn(key) || (inherits && EventSchemas.sharesKeys(key.schema())))
                .map(key -> new Candidate(key.id(), keyTypes(definitionOf(key))))
                .toList();
    }

    private boolean isOwn(Subject.Version version) {
        return EventSchemas.isOurs(version.schema())
                && definitionOf(version).id().equals(table.id());
    }

    private static TableDefinition definitionOf(Subject.Version version) {
        return EventSchemas.definitionOf(version.schema());
    }

    private static List<CqlType> keyTypes(TableDefinition table) {
        return table.primaryKey().stream().map(Column::type).toList();
    }

    private static Schema schema(String topic, TableDefinition table, String events) {
        String namespace = AvroNames.namespaceOf(topic);
        List<Schema.Field> fields = table.primaryKey().stream()
                .map(column -> SchemaParts.optional(
                        AvroNames.of(column.name()), EventSchemas.valuesOf(column, namespace + ".key")))
                .toList();
        TableDefinition keyOnly =
                new TableDefinition(table.name(), table.id(), table.primaryKey(), List.of(), Set.of(), 0, 0);
        return EventSchemas.describe(SchemaParts.record(namespace, "Key", fields), keyOnly, events);
    }
}
