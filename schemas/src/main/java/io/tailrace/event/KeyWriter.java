package io.tailrace.event;

import io.tailrace.core.ByteString;
import io.tailrace.core.Column;
import io.tailrace.core.CqlType;
import io.tailrace.core.PartitionKey;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.UnknownFieldException;
import io.tailrace.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes record keys. A row's key bytes hold a schema id and must never change, or compaction would keep two versions of
 * the row. So each key is written with the oldest schema of the subject that can hold it, whatever has been renamed
 * since; only a value that uses a field added to a user type needs a later one.
 */
final class KeyWriter {
    private record Candidate(int id, List<CqlType> types) {}

    private final SchemaRegistry registry;
    private final String topic;
    private final TableDefinition table;
    private final String subject;
    private final Schema newest;
    private final List<CqlType> types;
    private final AvroOut out = new AvroOut();
    private List<Candidate> candidates;

    KeyWriter(SchemaRegistry registry, String topic, TableDefinition table, String events) {
        this.registry = registry;
        this.topic = topic;
        this.table = table;
        this.subject = topic + "-key";
        this.newest = schema(topic, table, events);
        this.types = keyTypes(table);
        this.candidates = registered();
    }

    /** @param clustering null for a static-only row, and for a change to a range or partition */
    byte[] write(PartitionKey key, @Nullable List<ByteString> clustering) {
        List<ByteString> parts = key.components();
        if (clustering != null && !clustering.isEmpty()) {
            parts = new ArrayList<>(parts);
            parts.addAll(clustering);
        }
        byte[] bytes = writeWithOldest(parts);
        if (bytes == null) {
            int id = registry.register(subject, newest);
            // Another process may have registered a fitting schema a moment earlier; then that one counts.
            candidates = Stream.concat(registered().stream(), Stream.of(new Candidate(id, types)))
                    .toList();
            bytes = writeWithOldest(parts);
        }
        if (bytes == null) {
            throw new IllegalArgumentException("a key has more fields than its type is known to have");
        }
        return bytes;
    }

    private byte @Nullable [] writeWithOldest(List<ByteString> parts) {
        for (Candidate candidate : candidates) {
            try {
                return out.write(candidate.id(), encoder -> {
                    for (int i = 0; i < types.size(); i++) {
                        ValueWriter.writeNullable(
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
        List<Integer> ids = registry.versions(subject);
        List<TableDefinition> earlier = ids.stream()
                .map(id -> EventSchemas.definitionOf(registry.schema(id)))
                .toList();
        if (!earlier.stream().allMatch(table::hasKeyLike)) {
            throw EventSchemas.madeAgain(topic, table, "with another primary key");
        }
        return IntStream.range(0, ids.size())
                .mapToObj(i -> new Candidate(ids.get(i), keyTypes(earlier.get(i))))
                .toList();
    }

    private static List<CqlType> keyTypes(TableDefinition table) {
        return table.primaryKey().stream().map(Column::type).toList();
    }

    private static Schema schema(String topic, TableDefinition table, String events) {
        String namespace = AvroNames.namespaceOf(topic);
        List<Schema.Field> fields = table.primaryKey().stream()
                .map(column -> AvroSchemas.optional(
                        AvroNames.of(column.name()), EventSchemas.valuesOf(column, namespace + ".key")))
                .toList();
        TableDefinition keyOnly =
                new TableDefinition(table.name(), table.id(), table.primaryKey(), List.of(), Set.of(), 0, 0);
        return EventSchemas.describe(AvroSchemas.record(namespace, "Key", fields), keyOnly, events);
    }
}
