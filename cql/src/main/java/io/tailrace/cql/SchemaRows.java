package io.tailrace.cql;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.support.errors.UnavailableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the tables from {@code system_schema}. */
public final class SchemaRows {
    private static final int MAX_READS = 20;
    private static final TableName MASKS = new TableName("system_schema", "column_masks");
    private static final String OPTIONS = "id, gc_grace_seconds, WRITETIME(gc_grace_seconds) AS written";

    private SchemaRows() {}

    /**
     * The tables and views of some keyspaces of ScyllaDB, whose {@code system_schema} differs a little from Cassandra's.
     *
     * @param isScylla false for a Cassandra that stands in for it
     * @param query must ask the same node each time
     */
    public static List<TableDefinition> readScylla(
            Set<String> keyspaces, boolean isScylla, Function<String, List<Row>> query) {
        String where = " WHERE keyspace_name IN " + NodeSession.literals(keyspaces);
        return readSettled(cql -> query.apply(cql + where), !isScylla).stream()
                .map(NodeTable::definition)
                .toList();
    }

    /**
     * A schema change spans several tables and is not isolated, so this reads until two readings agree.
     *
     * @param isCassandra ScyllaDB has neither a table's {@code cdc} flag nor a dropped column's kind
     */
    static List<NodeTable> readSettled(Function<String, List<Row>> query, boolean isCassandra) {
        List<NodeTable> previous = read(query, isCassandra);
        for (int reads = 1; reads < MAX_READS; reads++) {
            List<NodeTable> next = read(query, isCassandra);
            if (next.equals(previous)) {
                return next;
            }
            previous = next;
        }
        throw new UnavailableException("The schema changes faster than it can be read. Let the changes finish.");
    }

    /** Each query comes before those for what it refers to, which is made no later than itself. */
    private static List<NodeTable> read(Function<String, List<Row>> query, boolean isCassandra) {
        List<Row> tables = new ArrayList<>(query.apply("SELECT keyspace_name, table_name, "
                + (isCassandra ? "cdc, " : "") + OPTIONS + " FROM system_schema.tables"));
        tables.addAll(query.apply("SELECT keyspace_name, view_name, " + OPTIONS + " FROM system_schema.views"));
        Map<TableName, List<Row>> columns = byTable(
                query.apply("SELECT keyspace_name, table_name, column_name, type, kind, position, clustering_order,"
                        + " WRITETIME(type) AS written FROM system_schema.columns"));
        Map<TableName, List<Row>> dropped = byTable(query.apply(
                "SELECT keyspace_name, table_name, column_name, type, dropped_time," + (isCassandra ? " kind," : "")
                        + " WRITETIME(dropped_time) AS written FROM system_schema.dropped_columns"));
        Map<String, UserTypes> types = new HashMap<>();
        for (Row type : query.apply("SELECT keyspace_name, type_name, field_names, field_types,"
                + " WRITETIME(field_names) AS written FROM system_schema.types")) {
            types.computeIfAbsent(text(type, "keyspace_name"), keyspace -> new UserTypes())
                    .add(
                            text(type, "type_name"),
                            texts(type, "field_names"),
                            texts(type, "field_types"),
                            type.getLong("written"));
        }
        // Cassandra has masks from 5.0 on.
        Map<TableName, List<Row>> masks = tables.stream().map(SchemaRows::name).anyMatch(MASKS::equals)
                ? byTable(query.apply("SELECT keyspace_name, table_name, column_name FROM " + MASKS))
                : Map.of();
        Map<String, Row> keyspaces = new HashMap<>();
        query.apply(
                        "SELECT keyspace_name, replication, durable_writes, WRITETIME(durable_writes) AS written FROM system_schema.keyspaces")
                .forEach(keyspace -> keyspaces.put(text(keyspace, "keyspace_name"), keyspace));
        List<NodeTable> found = new ArrayList<>();
        for (Row table : tables) {
            TableName name = name(table);
            // A table without columns is halfway through being made or dropped, and takes no writes.
            if (columns.containsKey(name) && !table.isNull("id")) {
                UserTypes known = types.getOrDefault(name.keyspace(), new UserTypes());
                TableDefinition definition =
                        definition(table, columns.get(name), dropped.getOrDefault(name, List.of()), known);
                Row keyspace = keyspaces.get(name.keyspace());
                found.add(new NodeTable(
                        definition,
                        table.getColumnDefinitions().contains("cdc") && table.getBoolean("cdc"),
                        masked(definition, masks.getOrDefault(name, List.of())),
                        keyspace == null || keyspace.getBoolean("durable_writes"),
                        keyspace == null ? 0 : keyspace.getLong("written"),
                        keyspace == null
                                ? Map.of()
                                : Objects.requireNonNull(keyspace.getMap("replication", String.class, String.class))));
            }
        }
        return found;
    }

    private static Set<String> masked(TableDefinition table, List<Row> masks) {
        return masks.stream()
                .map(mask -> text(mask, "column_name"))
                .filter(name -> table.columns().stream()
                        .anyMatch(column -> column.name().equals(name)))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static TableDefinition definition(Row table, List<Row> columns, List<Row> dropped, UserTypes types) {
        return new TableDefinition(
                name(table),
                requireNonNull(table.getUuid("id")),
                columns.stream().map(row -> column(row, types)).toList(),
                dropped.stream().map(row -> dropped(row, types)).toList(),
                Set.of(),
                table.getInt("gc_grace_seconds"),
                table.getLong("written"));
    }

    private static Column column(Row row, UserTypes types) {
        var type = types.resolve(text(row, "type"));
        return new Column(
                text(row, "column_name"),
                type,
                Column.Kind.ofLabel(text(row, "kind")),
                row.getInt("position"),
                // ScyllaDB writes it in capitals.
                "desc".equalsIgnoreCase(row.getString("clustering_order")),
                Math.max(row.getLong("written"), types.lastChange(type)));
    }

    private static DroppedColumn dropped(Row row, UserTypes types) {
        // ScyllaDB, which has no kind here, puts microseconds where milliseconds belong.
        boolean isCassandra = row.getColumnDefinitions().contains("kind");
        return new DroppedColumn(
                text(row, "column_name"),
                types.resolve(text(row, "type")),
                isCassandra && "static".equals(row.getString("kind")),
                requireNonNull(row.getInstant("dropped_time")).toEpochMilli() * (isCassandra ? 1000 : 1),
                row.getLong("written"));
    }

    private static Map<TableName, List<Row>> byTable(List<Row> rows) {
        return rows.stream().collect(Collectors.groupingBy(SchemaRows::name));
    }

    private static TableName name(Row row) {
        return new TableName(requireNonNull(row.getString(0)), requireNonNull(row.getString(1)));
    }

    private static String text(Row row, String column) {
        return requireNonNull(row.getString(column), column);
    }

    private static List<String> texts(Row row, String column) {
        return requireNonNull(row.getList(column, String.class), column);
    }
}
