package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.encoding.DefinitionJson;
import io.tailrace.reconciler.store.DamagedStateException;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoreMeta;
import io.tailrace.reconciler.store.StoredTable;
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
 * it only remembers what sinks were last told of its rows, until {@code RetiredRows} has accounted for each.
 */
@SuppressWarnings("EnumOrdinal") // The order of Role is part of the format.
public final class Tables {
    /** The answer for the last definition and generation seen: events of one schema share the instance. */
    private record Targets(TableDefinition definition, long generation, List<StoredTable> tables) {}

    private final Store store;
    private final StoreMeta meta;
    private final Sweeps sweeps;
    private final TaskClock clock;
    private final NavigableMap<Integer, StoredTable> bySlot = new TreeMap<>();
    private final Map<TableName, List<StoredTable>> byName = new HashMap<>();
    private final Map<TableName, Targets> lastSeen = new HashMap<>();
    private long edition;

    public Tables(Store store, StoreMeta meta, Sweeps sweeps, TaskClock clock) {
        this.store = store;
        this.meta = meta;
        this.sweeps = sweeps;
        this.clock = clock;
        for (ByteString key : store.keys(StoreKeys.TABLES, StoreKeys.endOf(StoreKeys.TABLES), Integer.MAX_VALUE)) {
            ByteBuffer in = requireNonNull(store.get(key));
            int slot = key.buffer().getInt(StoreKeys.TABLES.size());
            remember(DamagedStateException.unlessReadable(
                    "a table",
                    () -> new StoredTable(
                            slot,
                            StoredTable.Role.values()[in.get()],
                            in.getLong(),
                            DefinitionJson.parse(
                                    StandardCharsets.UTF_8.decode(in).toString()))));
        }
        byName.forEach((name, generations) -> {
            if (generations.stream().filter(Tables::isShown).count() != 1) {
                throw new DamagedStateException("the generations of " + name + " do not fit together");
            }
        });
    }

    /** Null once a retired generation has been forgotten. */
    public @Nullable StoredTable find(int slot) {
        return bySlot.get(slot);
    }

    /** Grows whenever a generation is added, redefined, given another role or forgotten. */
    public long edition() {
        return edition;
    }

    public List<StoredTable> all() {
        return List.copyOf(bySlot.values());
    }

    public Set<TableName> names() {
        return byName.keySet();
    }

    /** Oldest first. */
    public List<StoredTable> generations(TableName name) {
        return byName.getOrDefault(name, List.of());
    }

    /** The generation whose rows the sinks are meant to hold now. */
    public StoredTable shown(TableName name) {
        return generations(name).stream().filter(Tables::isShown).findFirst().orElseThrow();
    }

    private static boolean isShown(StoredTable table) {
        return table.role() == StoredTable.Role.LIVE || table.role() == StoredTable.Role.SEEDED;
    }

    /**
     * Takes in what one node knows of a table. Returns the generations that its changes go to: none if they are from
     * before a TRUNCATE or DROP, or if a finished snapshot has made them needless.
     */
    @SuppressWarnings("ReferenceEquality")
    public List<StoredTable> learn(TableDefinition definition, long generation) {
        TableName name = definition.name();
        Targets last = lastSeen.get(name);
        if (last != null && last.definition() == definition && last.generation() == generation) {
            return last.tables();
        }
        List<StoredTable> known = generations(name);
        if (known.isEmpty()) {
            add(StoredTable.Role.LIVE, generation, definition);
        } else if (generation > known.get(known.size() - 1).generation()) {
            rise(definition, generation);
        }
        generations(name).forEach(table -> maybeExclude(table, definition));
        List<StoredTable> targets = generations(name).stream()
                .filter(table -> table.takesChanges()
                        && generation >= table.generation()
                        && table.definition().id().equals(definition.id()))
                .map(table -> redefine(table, definition))
                .toList();
        lastSeen.put(name, new Targets(definition, generation, targets));
        return targets;
    }

    /** Starts a table whose state was lost. Until a resync completes, it holds only what its row topic says. */
    public void addSeeded(TableDefinition definition, long generation, long resyncGeneration) {
        add(StoredTable.Role.SEEDED, generation, definition);
        add(StoredTable.Role.SHADOW, resyncGeneration, definition);
    }

    private void rise(TableDefinition definition, long generation) {
        StoredTable shown = shown(definition.name());
        generations(definition.name()).stream()
                .filter(table -> table.role() == StoredTable.Role.SHADOW)
                .forEach(shadow -> change(shadow, StoredTable.Role.RETIRED));
        // A table can be made again WITH ID its old one, and another key.
        boolean sameTable =
                shown.definition().id().equals(definition.id()) && !Generation.isReset(shown.generation(), generation);
        // A column that the agents no longer exclude comes back with the snapshot.
        TableDefinition merged =
                sameTable ? shown.definition().merge(definition).excluding(definition.excluded()) : definition;
        if (shown.role() == StoredTable.Role.LIVE && !sameTable) {
            change(shown, StoredTable.Role.RETIRED);
            add(StoredTable.Role.LIVE, generation, merged);
        } else {
            add(StoredTable.Role.SHADOW, generation, merged);
        }
    }

    /** Shows a shadow in place of the generation before it. */
    public void promote(StoredTable shadow) {
        change(shown(shadow.name()), StoredTable.Role.RETIRED);
        change(shadow, StoredTable.Role.LIVE);
    }

    /** Has all generations of the table deleted without an event. From here on it is unknown. */
    public void forget(TableName name) {
        generations(name).forEach(table -> change(table, StoredTable.Role.FORGOTTEN));
    }

    /** Goes over a retired generation again if anything is left of it, or else forgets it. */
    public void drain(StoredTable retired) {
        Span data = retired.dataKeys();
        if (sweeps.isPending(data.from())) {
            return;
        }
        if (store.keys(data.from(), data.until(), 1).isEmpty()) {
            store.delete(StoreKeys.about(StoreKeys.TABLES, retired.slot()));
            bySlot.remove(retired.slot());
            index(retired.name());
        } else {
            sweep(retired, Cause.SNAPSHOT);
        }
    }

    /** The deletes of an old generation's rows must not show a column that has been excluded since. */
    private void maybeExclude(StoredTable old, TableDefinition definition) {
        Set<String> excluded = new HashSet<>(old.definition().excluded());
        if (old.role() == StoredTable.Role.RETIRED
                && old.definition().id().equals(definition.id())
                && excluded.addAll(definition.excluded())) {
            save(new StoredTable(
                    old.slot(), old.role(), old.generation(), old.definition().excluding(excluded)));
        }
    }

    private StoredTable redefine(StoredTable known, TableDefinition definition) {
        TableDefinition merged = known.definition().merge(definition);
        if (merged.equals(known.definition())) {
            return known;
        }
        StoredTable table = save(new StoredTable(known.slot(), known.role(), known.generation(), merged));
        if (table.showsRowsUnlike(known)) {
            sweep(table, Cause.SCHEMA);
        }
        return table;
    }

    private void change(StoredTable table, StoredTable.Role role) {
        sweep(save(new StoredTable(table.slot(), role, table.generation(), table.definition())), Cause.SNAPSHOT);
    }

    public void sweep(StoredTable table, Cause cause) {
        sweeps.request(table.dataKeys().from(), table.dataKeys(), clock.trigger(cause));
    }

    /** A slot is used again only once nothing is left in it. */
    private void add(StoredTable.Role role, long generation, TableDefinition definition) {
        StoredTable table = new StoredTable(bySlot.isEmpty() ? 0 : bySlot.lastKey() + 1, role, generation, definition);
        if (!store.keys(table.dataKeys().from(), table.dataKeys().until(), 1).isEmpty()) {
            throw new DamagedStateException("it has rows of no known table");
        }
        meta.save();
        save(table);
    }

    private StoredTable save(StoredTable table) {
        ByteSink out = new ByteSink().put(table.role().ordinal()).putFixed(table.generation(), Long.BYTES);
        out.put(ByteString.utf8(DefinitionJson.toJson(table.definition()).toString()));
        store.put(StoreKeys.about(StoreKeys.TABLES, table.slot()), out.toArray());
        remember(table);
        return table;
    }

    private void remember(StoredTable table) {
        bySlot.put(table.slot(), table);
        index(table.name());
    }

    private void index(TableName name) {
        List<StoredTable> generations = bySlot.values().stream()
                .filter(table -> table.name().equals(name) && table.role() != StoredTable.Role.FORGOTTEN)
                .toList();
        byName.compute(name, (unused, old) -> generations.isEmpty() ? null : generations);
        lastSeen.remove(name);
        edition++;
    }
}
