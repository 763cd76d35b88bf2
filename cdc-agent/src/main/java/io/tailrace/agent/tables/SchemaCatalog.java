package io.tailrace.agent.tables;

import io.tailrace.agent.config.CaptureFilter;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.tables.SchemaHistory.KnownTable;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.NodeTable;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The node's schema, its history and the selection, as layouts. A layout stays the same object until its table changes. */
public final class SchemaCatalog {
    private final NodeSession node;
    private final SchemaHistory history;
    private final CaptureFilter filter;
    private final InstantSource clock;
    private final AtomicLong readings = new AtomicLong();
    private @Nullable UUID schemaVersion;
    private Layouts layouts = new Layouts(List.of());
    private Map<UUID, SelectedTable> selected = Map.of();

    private Map<UUID, NodeTable> existing = Map.of();

    private Map<String, Map<String, String>> replication = Map.of();
    private final Set<UUID> createdWithCdc = new HashSet<>();

    SchemaCatalog(NodeSession node, SchemaHistory history, CaptureFilter filter, InstantSource clock) {
        this.node = node;
        this.history = history;
        this.filter = filter;
        this.clock = clock;
    }

    public Layouts layouts() {
        return layouts;
    }

    /** How often the schema has been read. Any thread may ask. */
    public long readings() {
        return readings.get();
    }

    /** The tables that have CDC on and are selected. */
    public Collection<SelectedTable> selected() {
        return selected.values();
    }

    public Set<String> masked(UUID table) {
        SelectedTable found = selected.get(table);
        return found == null ? Set.of() : found.masked();
    }

    public boolean exists(UUID table) {
        return existing.containsKey(table);
    }

    public boolean hasCdc(UUID table) {
        NodeTable found = existing.get(table);
        return found != null && found.cdc();
    }

    /** The option of each keyspace that has a table. */
    public Map<String, Map<String, String>> replication() {
        return replication;
    }

    public TableCapture.AlteredAt alteredAt(TableDefinition table) {
        NodeTable found = existing.get(table.id());
        return new TableCapture.AlteredAt(table.definedAt(), found == null ? 0 : found.keyspaceAlteredAt());
    }

    /** Whether the table was made with CDC on after a reading of the schema, and this process was the first to see it. */
    public boolean isCreatedWithCdc(UUID table) {
        return createdWithCdc.contains(table);
    }

    public boolean isStale(NodeSession.Status status, long caughtUpTo) {
        return !status.schemaVersion().equals(schemaVersion) || history.hasObsolete(caughtUpTo);
    }

    public Layouts reload(long caughtUpTo) {
        // The version comes first: a change between the two queries then shows as stale, never as fresh.
        UUID version = node.status().schemaVersion();
        List<NodeTable> tables = node.tables();
        existing = tables.stream()
                .collect(Collectors.toMap(
                        table -> table.definition().id(), table -> table, (one, other) -> one.cdc() ? one : other));
        replication = tables.stream()
                .collect(Collectors.toMap(
                        table -> table.definition().name().keyspace(), NodeTable::replication, (one, same) -> one));
        tables.stream()
                .filter(this::wasCreatedWithCdc)
                .forEach(table -> createdWithCdc.add(table.definition().id()));
        createdWithCdc.retainAll(existing.keySet());
        history.update(tables, clock.millis(), caughtUpTo);
        arrange();
        schemaVersion = version;
        readings.incrementAndGet();
        return layouts;
    }

    /** Every ALTER TABLE writes the options again, so they are as old as the oldest column only if there was none. */
    private boolean wasCreatedWithCdc(NodeTable table) {
        TableDefinition definition = table.definition();
        return table.cdc()
                && history.isNew(definition.id())
                && definition.columns().stream().allMatch(column -> definition.definedAt() <= column.definedAt());
    }

    private void arrange() {
        List<TableLayout> all = new ArrayList<>();
        Map<UUID, SelectedTable> next = new LinkedHashMap<>();
        for (KnownTable known : history.tables()) {
            TableDefinition definition = known.definition();
            if (known.cdc() && filter.includes(definition.name())) {
                NodeTable present = existing.get(definition.id());
                SelectedTable table = SelectedTable.of(
                        definition, known.masked(), present == null || present.durableWrites(), filter);
                all.add(layout(table.definition(), table.obstacle() == null));
                if (hasCdc(definition.id())) {
                    next.put(definition.id(), table);
                }
            } else {
                all.add(layout(definition, false));
            }
        }
        layouts = new Layouts(all);
        selected = next;
    }

    private TableLayout layout(TableDefinition definition, boolean captured) {
        TableLayout old = layouts.get(definition.id());
        return old != null && old.isCaptured() == captured && old.definition().equals(definition)
                ? old
                : new TableLayout(definition, captured);
    }
}
