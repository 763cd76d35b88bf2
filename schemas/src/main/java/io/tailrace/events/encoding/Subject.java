package io.tailrace.events.encoding;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.registry.IncompatibleSchemaException;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.SchemaRejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.Schema;

/**
 * The schemas of one topic's keys or values. Any definition of the table can follow any other.
 *
 * <p>Cassandra lets a name come back with another type, which Avro allows in two steps and not in one. So a schema that is
 * refused comes after a <b>bridge</b>: the same schema without columns, which no record uses. A transitive rule looks past
 * that, and the schemas then go on in a sequel, {@code <subject>-2}. Readers go by ids, and notice neither.
 */
public record Subject(SchemaRegistry registry, String name) {
    private static final String BRIDGE = "tailrace.bridge";

    /** Other writers may keep getting in between a bridge and the schema that it is for. */
    private static final int MAX_BRIDGES = 10;

    record Version(int id, Schema schema) {
        boolean isBridge() {
            return schema.getObjectProp(BRIDGE) != null;
        }
    }

    /** Oldest first, without bridges. */
    List<Version> versions() {
        List<Version> all = new ArrayList<>();
        for (int part = 1; ; part++) {
            List<Version> versions = versionsOf(part);
            versions.stream().filter(version -> !version.isBridge()).forEach(all::add);
            if (versions.stream().noneMatch(Version::isBridge) || !exists(part + 1)) {
                return all;
            }
        }
    }

    /** The definitions that the subject's schemas carry, oldest first. */
    public List<TableDefinition> definitions() {
        return versions().stream()
                .map(Version::schema)
                .filter(EventSchemas::isOurs)
                .map(EventSchemas::definitionOf)
                .toList();
    }

    /** For keys, whose order matters: the schema comes after all of {@link #versions}. */
    int append(TableDefinition table, Function<TableDefinition, Schema> schema) {
        int last = 1;
        while (versionsOf(last).stream().anyMatch(Version::isBridge) && exists(last + 1)) {
            last++;
        }
        return register(last, table, schema);
    }

    /** @throws SchemaRejectedException if the subject is denied, or holds another producer's schema */
    public int register(TableDefinition table, Function<TableDefinition, Schema> schema) {
        return register(1, table, schema);
    }

    private int register(int part, TableDefinition table, Function<TableDefinition, Schema> schema) {
        List<Integer> before = List.of();
        for (int bridges = 0; ; ) {
            try {
                return registry.registerAnew(nameOf(part), schema.apply(table));
            } catch (IncompatibleSchemaException refusal) {
                List<Integer> ids = registry.versions(nameOf(part));
                Version latest = ids.isEmpty() ? null : version(ids.get(ids.size() - 1));
                if (latest == null || !EventSchemas.isOurs(latest.schema()) || bridges == MAX_BRIDGES) {
                    throw refusal;
                }
                if (!latest.isBridge()) {
                    Schema bridge = schema.apply(
                            new TableDefinition(table.name(), table.id(), List.of(), List.of(), Set.of(), 0, 0));
                    // Unique, or the registry would answer with an old version instead of making it the latest.
                    bridge.addProp(BRIDGE, ids.size());
                    registry.registerAnew(nameOf(part), bridge);
                    bridges++;
                } else if (ids.equals(before)) {
                    return register(part + 1, table, schema);
                }
                before = ids;
            }
        }
    }

    /** A login may have permissions on the first part's very name, and on no sequel. */
    private boolean exists(int part) {
        try {
            return !registry.versions(nameOf(part)).isEmpty();
        } catch (SchemaRejectedException denied) {
            return false;
        }
    }

    private List<Version> versionsOf(int part) {
        return registry.versions(nameOf(part)).stream().map(this::version).toList();
    }

    private Version version(int id) {
        try {
            return new Version(id, registry.schema(id));
        } catch (RegistryDeniedException e) {
            throw new SchemaRejectedException(e.getMessage() + " It belongs to subject " + name + ".");
        }
    }

    private String nameOf(int part) {
        return part == 1 ? name : name + "-" + part;
    }
}
