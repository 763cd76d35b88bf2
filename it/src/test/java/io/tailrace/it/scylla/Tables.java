package io.tailrace.it.scylla;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.CqlTypeParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Table definitions from a short text, and their CQL. */
public final class Tables {
    public static final String USER_TYPE = "triple";

    private static final Map<String, CqlTypeParser.Declaration> TYPES =
            Map.of(USER_TYPE, new CqlTypeParser.Declaration(List.of("a", "b", "c"), List.of("int", "int", "int")));

    private Tables() {}

    /** Each column is a name and a type, and then may be called partition, asc, desc or static. */
    public static TableDefinition of(TableName name, String... columns) {
        List<Column> parsed = new ArrayList<>();
        for (String text : columns) {
            String[] words = text.split(" ", -1);
            String role = words.length > 2 ? words[2] : "";
            Column.Kind kind = switch (role) {
                case "partition" -> Column.Kind.PARTITION_KEY;
                case "asc", "desc" -> Column.Kind.CLUSTERING;
                case "static" -> Column.Kind.STATIC;
                default -> Column.Kind.REGULAR;
            };
            boolean isKey = kind == Column.Kind.PARTITION_KEY || kind == Column.Kind.CLUSTERING;
            int position = isKey
                    ? (int) parsed.stream()
                            .filter(column -> column.kind() == kind)
                            .count()
                    : -1;
            parsed.add(
                    new Column(words[0], CqlTypeParser.parse(words[1], TYPES), kind, position, role.equals("desc"), 0));
        }
        return new TableDefinition(name, new UUID(0, 0), parsed, List.of(), Set.of(), 0, 0);
    }

    static String create(TableDefinition table) {
        List<Column> clustering = table.columns(Column.Kind.CLUSTERING);
        return "CREATE TABLE " + table.name() + " ("
                + join(
                        table.columns(),
                        column -> column.name() + " " + column.type().toCql()
                                + (column.kind() == Column.Kind.STATIC ? " STATIC" : ""))
                + ", PRIMARY KEY ((" + join(table.columns(Column.Kind.PARTITION_KEY), Column::name) + ")"
                + (clustering.isEmpty()
                        ? "))"
                        : ", " + join(clustering, Column::name) + ")) WITH CLUSTERING ORDER BY ("
                                + join(clustering, column -> column.name() + (column.descending() ? " DESC" : " ASC"))
                                + ")");
    }

    /** The log table that ScyllaDB makes for a table. */
    static String createLog(TableDefinition table) {
        return "CREATE TABLE " + table.name()
                + "_scylla_cdc_log (\"cdc$stream_id\" blob, \"cdc$time\" timeuuid, \"cdc$batch_seq_no\" int,"
                + " \"cdc$operation\" tinyint, \"cdc$ttl\" bigint, \"cdc$end_of_batch\" boolean, "
                + join(table.columns(), Tables::logColumns)
                + ", PRIMARY KEY (\"cdc$stream_id\", \"cdc$time\", \"cdc$batch_seq_no\"))";
    }

    static String logColumns(Column column) {
        CqlType type = column.type();
        if (column.isKey()) {
            return column.name() + " " + type.toCql();
        }
        String flag = ", \"cdc$deleted_" + column.name() + "\" boolean";
        if (!type.isMultiCell()) {
            return column.name() + " " + type.toCql() + flag;
        }
        String frozen = type instanceof CqlType.ListOf list
                ? "map<timeuuid, " + list.element().toCql() + ">"
                : type.toCql();
        return column.name() + " frozen<" + frozen + ">" + flag + ", \"cdc$deleted_elements_" + column.name()
                + "\" frozen<set<" + type.pathType().toCql() + ">>";
    }

    private static String join(List<Column> columns, Function<Column, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(", "));
    }
}
