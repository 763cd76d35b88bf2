package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Holds rows that are wider than a page. The columns that do not fit move, as text, into one jsonb column, which Postgres
 * stores out of line. The table gives its name to a {@code WideView} that shows them all as before.
 */
public final class Overflow {
    /** Of a page's 8,160 bytes for a row. The rest is for its header, the sink's own columns and the user's. */
    private static final int ROOM = 7000;

    /** What stays in the row of a value of varying length, with padding. */
    private static final int VARYING = 28;

    private static final String COLUMN = SqlNames.OVERFLOW;

    private Overflow() {}

    public static boolean holds(Relation relation, TargetLayout layout, Column column) {
        return relation.isWide()
                && !relation.columns().containsKey(column.target())
                && !layout.omitted().contains(column.target());
    }

    /** The last of the columns that are there, so many that a row of the others always fits. */
    public static List<String> beyondAPage(TargetLayout layout, Predicate<String> isThere) {
        int width = layout.key().stream().mapToInt(Overflow::widthOf).sum();
        List<String> beyond = new ArrayList<>();
        for (Column column : layout.valuesAndRetired()) {
            if (isThere.test(column.target())) {
                width += widthOf(column);
                if (width > ROOM) {
                    beyond.add(column.target());
                }
            }
        }
        return beyond;
    }

    public static List<String> start(TargetTable target, List<String> columns) {
        String table = target.quoted();
        String drop = columns.stream()
                .map(column -> "DROP " + SqlNames.quote(column))
                .collect(joining(", ", "ALTER TABLE " + table + " ", ""));
        Map<String, String> values = new LinkedHashMap<>();
        columns.forEach(column -> values.put(column, SqlNames.quote(column)));
        return List.of(
                // Finds a view in the way before all rows are written again.
                "SAVEPOINT trial; " + drop + "; ROLLBACK TO trial",
                // The one style whose text every style reads alike.
                "SET LOCAL intervalstyle = 'iso_8601'",
                "ALTER TABLE " + table + " ADD " + COLUMN + " jsonb",
                "UPDATE " + table + " SET " + COLUMN + " = " + object(values)
                        + columns.stream()
                                .map(column -> ", " + SqlNames.quote(column) + " = NULL")
                                .collect(joining()),
                drop,
                "ALTER TABLE " + table + " RENAME TO " + SqlNames.quote(SqlNames.storage(target.table())));
    }

    /** @param values an expression for each column's name */
    public static String object(Map<String, String> values) {
        return "jsonb_strip_nulls(jsonb_object("
                + values.keySet().stream().map(SqlNames::literal).collect(joining(", ", "ARRAY[", "]::text[], "))
                + values.values().stream()
                        .map(value -> value + "::text")
                        .collect(joining(", ", "ARRAY[", "]::text[]))"));
    }

    static String valueOf(Column column) {
        return "(t." + COLUMN + " ->> " + SqlNames.literal(column.target()) + ")::" + column.type();
    }

    public static String remove(String table, String column) {
        return change(table, column, "");
    }

    public static String rename(String table, String column, String next) {
        return change(
                table,
                column,
                " || jsonb_build_object(" + SqlNames.literal(next) + ", " + COLUMN + " -> " + SqlNames.literal(column)
                        + ")");
    }

    private static String change(String table, String column, String instead) {
        String name = SqlNames.literal(column);
        return "UPDATE " + table + " SET " + COLUMN + " = (" + COLUMN + " - " + name + ")" + instead
                + " WHERE jsonb_exists(" + COLUMN + ", " + name + ")";
    }

    /** With the most padding that can precede it. */
    private static int widthOf(Column column) {
        return switch (column.type()) {
            case "boolean" -> 1;
            case "smallint" -> 3;
            case "integer", "real", "date" -> 7;
            case "bigint", "double precision", "timestamptz", "time" -> 15;
            case "uuid" -> 16;
            case "interval" -> 23;
            default -> VARYING;
        };
    }
}
