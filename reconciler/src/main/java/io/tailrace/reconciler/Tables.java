package io.tailrace.reconciler;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.encoding.DefinitionJson;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables that one task knows, with their generations. Definitions from all nodes merge here, in any order.
 *
 * <p>Under each name one generation is shown. After a TRUNCATE or DROP, the next takes its place at once. In a resync,
 * the next is filled as a shadow and takes its place when every node has finished. Either way the old one is retired:
 * it only remembers what sinks were last told of its rows, until {@link Ghosts} has accounted for each.
 */
@SuppressWarnings("EnumOrdinal") // The order of Role is part of the format.
final class Tables {
    /** The answer for the last definition and generation seen: events of one schema share the instance. */
    private record Targets(TableDefinition definition, long generation, List<Table> tables) {}

    private final Store store;
    private final Meta meta;
    private final Sweeps sweeps;
    private final Clocks clocks;
    private final NavigableMap<Integer, Table> bySlot = new TreeMap<>();
    private final Map<TableName, List<Table>> byName = new HashMap<>();
    private final Map<TableName, Targets> lastSeen = new HashMap<>();
    private long edition;

    Tables(Store store, Meta meta, Sweeps sweeps, Clocks clocks) {
        this.store = store;
        this.meta = meta;
        this.sweeps = sweeps;
        this.clocks = clocks;
        for (ByteString key : store.keys(Keys.TABLES, Keys.endOf(Keys.TABLES), Integer.MAX_VALUE)) {
            ByteBuffer in = requireNonNull(store.get(key));
            int slot = key.buffer().getInt(Keys.TABLES.size());
            remember(new Table(
                    slot,
                    Table.Role.values()[in.get()],
                    in.getLong(),
                    DefinitionJson.parse(StandardCharsets.UTF_8.decode(in).toString())));
        }
    }

    /** Null once a retired generation has been forgotten. */
    @Nullable
    Table find(int slot) {
        return bySlot.get(slot);
    }

    /** Grows whenever a generation is added, redefined, given another role or forgotten. */
    long edition() {
        return edition;
    }

    List<Table> all() {
        return List.copyOf(bySlot.values());
    }

    Set<TableName> names() {
        return byName.keySet();
    }

    /** Oldest first. */
    List<Table> generations(TableName name) {
        return byName.getOrDefault(name, List.of());
    }

    /** The generation whose rows the sinks are meant to hold now. */
    Table shown(TableName name) {
        return generations(name).stream()
                .filter(table -> table.role() == Table.Role.LIVE || table.role() == Table.Role.SEEDED)
                .findFirst()
                .orElseThrow();
    }

    /**
     * Takes in what one node knows of a table. Returns the generations that its changes go to: none if they are from
     * before a TRUNCATE or DROP, or if a finished snapshot has made them needless.
     */
    @SuppressWarnings("ReferenceEquality")
    List<Table> learn(TableDefinition definition, long generation) {
        TableName name = definition.name();
        Targets last = lastSeen.get(name);
        if (last != null && last.definition() == definition && last.generation() == generation) {
            return last.tables();
        }
        List<Table> known = generations(name);
        if (known.isEmpty()) {
            add(Table.Role.LIVE, generation, definition);
        } else if (generation > known.get(known.size() - 1).generation()) {
            rise(definition, generation);
        }
        generations(name).forEach(table -> maybeExclude(table, definition));
        List<Table> targets = generations(name).stream()
                .filter(table -> table.takesChanges()
                        && generation >= table.generation()
                        && table.definition().id().equals(definition.id()))
                .map(table -> redefine(table, definition))
                .toList();
        lastSeen.put(name, new Targets(definition, generation, targets));
        return targets;
    }

    /** Starts a table whose state was lost. Until a resync completes, it holds only what its row topic says. */
    void addSeeded(TableDefinition definition, long generation, long resyncGeneration) {
        add(Table.Role.SEEDED, generation, definition);
        add(Table.Role.SHADOW, resyncGeneration, definition);
    }

    private void rise(TableDefinition definition, long generation) {
        Table shown = shown(definition.name());
        generations(definition.name()).stream()
                .filter(table -> table.role() == Table.Role.SHADOW)
                .forEach(shadow -> change(shadow, Table.Role.RETIRED));
        // A table can be made again WITH ID its old one, and another key.
        boolean sameTable =
                shown.definition().id().equals(definition.id()) && !Generation.isReset(shown.generation(), generation);
        // A column that the agents no longer exclude comes back with the snapshot.
        TableDefinition merged =
                sameTable ? shown.definition().merge(definition).excluding(definition.excluded()) : definition;
        if (shown.role() == Table.Role.LIVE && !sameTable) {
            change(shown, Table.Role.RETIRED);
            add(Table.Role.LIVE, generation, merged);
        } else {
            add(Table.Role.SHADOW, generation, merged);
        }
    }

    /** Shows a shadow in place of the generation before it. */
    void promote(Table shadow) {
        change(shown(shadow.definition().name()), Table.Role.RETIRED);
        change(shadow, Table.Role.LIVE);
    }

    /** Has all generations of the table deleted without an event. From here on it is unknown. */
    void forget(TableName name) {
        generations(name).forEach(table -> change(table, Table.Role.FORGOTTEN));
    }

    /** Goes over a retired generation again if anything is left of it, or else forgets it. */
    void drain(Table retired) {
        Span data = retired.dataKeys();
        if (sweeps.isPending(data.from())) {
            return;
        }
        if (store.keys(data.from(), data.until(), 1).isEmpty()) {
            store.delete(Keys.table(retired.slot()));
            bySlot.remove(retired.slot());
            index(retired.definition().name());
        } else {
            sweep(retired, Cause.SNAPSHOT);
        }
    }

    /** The deletes of an old generation's rows must not show a column that has been excluded since. */
    private void maybeExclude(Table old, TableDefinition definition) {
        Set<String> excluded = new HashSet<>(old.definition().excluded());
        if (old.role() == Table.Role.RETIRED
                && old.definition().id().equals(definition.id())
                && excluded.addAll(definition.excluded())) {
            save(new Table(
                    old.slot(), old.role(), old.generation(), old.definition().excluding(excluded)));
        }
    }

    private Table redefine(Table known, TableDefinition definition) {
        TableDefinition merged = known.definition().merge(definition);
        if (merged.equals(known.definition())) {
            return known;
        }
        Table table = save(new Table(known.slot(), known.role(), known.generation(), merged));
        if (table.showsRowsUnlike(known)) {
            sweep(table, Cause.SCHEMA);
        }
        return table;
    }

    private void change(Table table, Table.Role role) {
        sweep(save(new Table(table.slot(), role, table.generation(), table.definition())), Cause.SNAPSHOT);
    }

    void sweep(Table table, Cause cause) {
        sweeps.request(table.dataKeys().from(), table.dataKeys(), new Trigger(cause, clocks.micros()));
    }

    /** A slot is used again only once nothing is left in it. */
    private void add(Table.Role role, long generation, TableDefinition definition) {
        meta.save();
        save(new Table(bySlot.isEmpty() ? 0 : bySlot.lastKey() + 1, role, generation, definition));
    }

    private Table save(Table table) {
        ByteString json =
                ByteString.utf8(DefinitionJson.toJson(table.definition()).toString());
        store.put(
                Keys.table(table.slot()),
                new ByteSink()
                        .put(table.role().ordinal())
                        .putFixed(table.generation(), Long.BYTES)
                        .put(json)
                        .toArray());
        remember(table);
        return table;
    }

    private void remember(Table table) {
        bySlot.put(table.slot(), table);
        index(table.definition().name());
    }

    private void index(TableName name) {
        List<Table> generations = bySlot.values().stream()
                .filter(table -> table.definition().name().equals(name) && table.role() != Table.Role.FORGOTTEN)
                .toList();
        if (generations.isEmpty()) {
            byName.remove(name);
        } else {
            byName.put(name, generations);
        }
        lastSeen.remove(name);
        edition++;
    }
}
