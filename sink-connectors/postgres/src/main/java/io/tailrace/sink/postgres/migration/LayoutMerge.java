package io.tailrace.sink.postgres.migration;

import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.catalog.PostgresTypes;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes a shape into a layout, and renames and drops what that displaces. The later definition of each column wins, so
 * shapes may arrive in any order. Nothing in a user's table is renamed or dropped, and nothing in a history is dropped.
 */
public final class LayoutMerge {
    private final TargetLayout start;
    private final Alterations table;
    private final boolean isOurs;
    private final boolean isHistory;
    private final List<Column> key;
    private final Map<String, Column> values = new LinkedHashMap<>();
    private final List<Column> retired;
    private final Map<String, Long> dropped;

    LayoutMerge(TargetLayout start, Alterations table) {
        this.start = start;
        this.table = table;
        isOurs = start.madeBySink();
        isHistory = start.mode() == TableMode.HISTORY;
        key = new ArrayList<>(start.key());
        start.values().forEach(column -> values.put(column.name(), column));
        retired = new ArrayList<>(start.retired());
        dropped = new HashMap<>(start.dropped());
    }

    /** The shape must have the layout's key. */
    TargetLayout merge(RowShape shape, boolean dropColumns) {
        followKey(TargetLayout.keyOf(shape));
        shape.dropped().forEach((name, time) -> dropped.merge(name, time, Math::max));
        TargetLayout known = layout(shape);
        for (SourceColumn source : shape.values()) {
            if (!known.wasDroppedSince(source.name(), source.definedAt())) {
                followColumn(source);
            }
        }
        if (dropColumns && isOurs) {
            List.copyOf(values.values()).stream()
                    .filter(column -> known.wasDroppedSince(column.name(), column.definedAt()))
                    .forEach(column -> displace(column.name()));
        }
        return layout(shape);
    }

    private TargetLayout layout(RowShape shape) {
        return new TargetLayout(
                start.source(),
                start.mode(),
                start.userTable(),
                // An earlier table's key may have the same Postgres types.
                TargetLayout.keyOf(shape).equals(key) ? start.form().signedBy(shape) : start.form(),
                List.copyOf(key),
                List.copyOf(values.values()),
                List.copyOf(retired),
                Map.copyOf(dropped),
                start.omitted(),
                start.exclusions());
    }

    private void followKey(List<Column> offered) {
        // Through spare names, because two columns may have swapped theirs.
        Map<String, Column> renamed = new LinkedHashMap<>();
        for (int i = 0; i < key.size(); i++) {
            Column held = key.get(i);
            Column next = offered.get(i).definedAt() > held.definedAt() ? offered.get(i) : held;
            // A user's column keeps its name until the user gives it the new one.
            next = next.at(!isOurs && table.has(held.target()) ? held.target() : SqlNames.column(next.name()));
            key.set(i, next);
            if (!next.target().equals(held.target())) {
                table.renameIfPresent(held.target(), "__renamed_" + i);
                renamed.put("__renamed_" + i, next);
            }
        }
        // Cassandra must have dropped a column whose name a key column now has.
        key.forEach(column -> displace(column.name()));
        renamed.forEach((spare, column) -> table.renameIfPresent(spare, column.target()));
    }

    private void followColumn(SourceColumn source) {
        String name = source.name();
        Column held = values.get(name);
        Column next = new Column(
                name,
                held == null ? freeName(name) : held.target(),
                PostgresTypes.type(source.schema(), false),
                source.definedAt(),
                false);
        boolean retyped = held != null && !next.type().equals(held.type());
        if (held != null && retyped && next.definedAt() == held.definedAt()) {
            throw new RejectedRowException(
                    "column " + held.quoted() + " is " + held.type() + " in Postgres, and " + next.type()
                            + " in an event of the same age. Drop the table in Postgres, and the sink fills it again.");
        }
        boolean isKeyNow = key.stream().anyMatch(column -> column.name().equals(name));
        if (isKeyNow || (held != null && next.definedAt() <= held.definedAt())) {
            if (isHistory && isOurs && (isKeyNow || retyped) && retired.stream().noneMatch(old -> isAlike(old, next))) {
                retired.add(next.at(retiredName(next)));
            }
            return;
        }
        if (key.stream().anyMatch(column -> column.target().equals(next.target()))) {
            throw new TableBlockedException("Column " + next.quoted() + " is part of the key in Postgres, but has been"
                    + " renamed in Cassandra. Rename it in Postgres too.");
        }
        if (retyped) {
            displace(name); // Only DROP and ADD change a type, so the old values are gone from Cassandra too.
        }
        values.put(name, next);
    }

    /** A column may be called just what another's name was changed to. */
    private String freeName(String name) {
        Set<String> taken = Stream.of(key, values.values(), retired)
                .flatMap(Collection::stream)
                .filter(column -> !column.name().equals(name))
                .map(Column::target)
                .collect(toSet());
        String free = name;
        while (isOurs && taken.contains(SqlNames.column(free))) {
            free += "_";
        }
        return SqlNames.column(free);
    }

    private void displace(String name) {
        Column column = values.remove(name);
        if (column == null || !isOurs) {
            return;
        }
        if (isHistory) {
            Column kept = column.at(retiredName(column));
            table.renameIfPresent(column.target(), kept.target());
            retired.add(kept);
        } else {
            table.dropIfPresent(column.target());
        }
    }

    private String retiredName(Column column) {
        String name =
                column.name() + "__" + column.type().replace("[]", "_array").replace(' ', '_');
        while (table.has(SqlNames.column(name))) {
            name += "_";
        }
        return SqlNames.column(name);
    }

    private static boolean isAlike(Column one, Column other) {
        return one.name().equals(other.name()) && one.type().equals(other.type());
    }
}
