package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.catalog.KeySpelling;
import io.tailrace.sink.postgres.catalog.PostgresTypes;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.catalog.Relation.UniqueKey;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes, checks, widens and replaces a table's unique key. A user's key is only ever checked. */
public final class KeyConstraints {
    private static final String SPELLING_TYPE = "text NOT NULL DEFAULT ''";

    private KeyConstraints() {}

    static void create(Alterations table, TargetLayout layout) {
        table.create(layout.key());
        table.alter("ADD CONSTRAINT " + table.constraint() + " PRIMARY KEY " + layout.keyNames(false));
    }

    /** Empties the table for a Cassandra table with another key. It stays the same table, with its grants. */
    static void replace(Alterations table, TargetLayout old, TargetLayout next, RowShape shape) {
        // A column that stays as it is keeps the views and indexes on it.
        Map<String, String> staying = new HashMap<>();
        for (SourceColumn column : shape.values()) {
            staying.put(SqlNames.column(column.name()), PostgresTypes.type(column.schema(), false));
        }
        next.key().forEach(column -> staying.put(column.target(), column.type()));
        table.run("TRUNCATE " + table.name());
        table.alter("DROP CONSTRAINT " + table.constraint());
        table.dropIfPresent(SqlNames.SPELLING);
        for (Column column : Stream.concat(old.key().stream(), old.valuesAndRetired().stream())
                .toList()) {
            if (table.isInPlace(column.target()) && column.type().equals(staying.get(column.target()))) {
                table.alter("ALTER " + column.quoted() + " DROP NOT NULL");
            } else {
                table.dropIfPresent(column.target());
            }
        }
        next.key().forEach(column -> table.addIfMissing(column.target(), column.type()));
        table.alter("ADD CONSTRAINT " + table.constraint() + " PRIMARY KEY " + next.keyNames(false));
        table.admitsNulls = false;
    }

    /** In a user's table, does what the earlier Cassandra table's deletes would, which will be passed over. */
    static void endRows(Alterations table, TableMode mode) {
        String written = " WHERE " + SqlNames.ROW_VERSION + " > 0";
        if (mode == TableMode.SOFT_DELETE) {
            table.run("UPDATE " + table.name() + " SET " + EventColumn.DELETED.column + " = true" + written);
        } else if (mode == TableMode.MIRROR) {
            table.run("DELETE FROM " + table.name() + written);
        }
    }

    /** @param isKnown if not, the events may be of an earlier Cassandra table, and must not hold up the later one's */
    public static void require(
            TargetTable target,
            TargetLayout layout,
            @Nullable Relation relation,
            Predicate<String> hasColumn,
            boolean isKnown) {
        String fault = layout.key().stream()
                .filter(column -> !hasColumn.test(column.target()))
                .map(column -> " lacks the key column " + column.quoted() + ". Add or rename it in Postgres, or change "
                        + PostgresSettings.TABLE_NAME + ".")
                .findFirst()
                .orElse(null);
        if (fault == null && !layout.madeBySink() && fitting(layout, relation).isEmpty()) {
            fault = " has no primary key or unique index on exactly " + layout.keyNames(false)
                    + ". Add one that is neither partial nor deferrable.";
        }
        if (fault != null) {
            // One with no key at all fits no events, and may be in the middle of a restore.
            throw isKnown || (relation != null && relation.keys().isEmpty())
                    ? new TableBlockedException(target.quoted() + fault)
                    : new RejectedRowException(target.quoted() + fault);
        }
    }

    static void widen(
            TargetTable target,
            TargetLayout layout,
            @Nullable Relation relation,
            Alterations table,
            TableRequirement required,
            PostgresSettings settings) {
        boolean spells = required.has(TableRequirement.Extra.SPELLING) && !table.has(SqlNames.SPELLING);
        boolean nulls = required.has(TableRequirement.Extra.NULL_IN_KEY);
        if (layout.madeBySink()) {
            if (spells || (nulls && !table.admitsNulls)) {
                rebuild(table, layout, spells, nulls || table.admitsNulls);
            }
            return;
        }
        if (nulls && fitting(layout, relation).stream().noneMatch(UniqueKey::nullsAreEqual)) {
            throw new RejectedRowException("its key has a null, as that of a static-only row does. Replace the key of "
                    + target.quoted() + " with UNIQUE NULLS NOT DISTINCT " + layout.keyNames(false) + ".");
        }
        if (relation != null && !table.has(SqlNames.SPELLING) && mayMerge(layout, relation, required.shape())) {
            table.addIfMissing(SqlNames.SPELLING, SPELLING_TYPE);
            if (!settings.addsColumns()) {
                throw new TableBlockedException("The key of " + target.quoted()
                        + " may take two keys for one, such as 1.0 and 1.00, and it has no column to tell them apart. "
                        + table.remedy());
            }
        }
        if (spells && relation != null && !relation.holdsAsText(layout.key())) {
            table.addIfMissing(SqlNames.SPELLING, SPELLING_TYPE);
            if (!settings.addsColumns()) {
                throw new RejectedRowException(
                        "Postgres prints its key as it prints another, as it does 7E+3 and 7000, and " + target.quoted()
                                + " has no column to tell them apart. " + table.remedy());
            }
        }
    }

    /** A varint has one spelling, whatever its column. */
    private static boolean mayMerge(TargetLayout layout, Relation relation, RowShape shape) {
        return IntStream.range(0, layout.key().size())
                .anyMatch(i -> relation.respells(layout.key().get(i))
                        && !KeySignatures.label(shape.key().get(i).schema()).equals("varint"));
    }

    private static void rebuild(Alterations table, TargetLayout layout, boolean spells, boolean nulls) {
        table.alter("DROP CONSTRAINT " + table.constraint());
        if (spells) {
            table.addIfMissing(SqlNames.SPELLING, SPELLING_TYPE);
            table.rewrite(SqlNames.SPELLING, "text USING " + KeySpelling.printed(layout.key(), Column::quoted));
        }
        if (nulls) {
            layout.key().forEach(column -> table.alter("ALTER " + column.quoted() + " DROP NOT NULL"));
            // Without a primary key, a table that is in a publication would refuse updates and deletes.
            table.alter("REPLICA IDENTITY FULL");
        }
        table.alter("ADD CONSTRAINT " + table.constraint() + (nulls ? " UNIQUE NULLS NOT DISTINCT " : " PRIMARY KEY ")
                + layout.keyNames(table.has(SqlNames.SPELLING)));
        table.admitsNulls = nulls;
    }

    private static List<UniqueKey> fitting(TargetLayout layout, @Nullable Relation relation) {
        Set<String> columns = Set.copyOf(layout.uniqueColumns(false));
        return relation == null
                ? List.of()
                : relation.keys().stream()
                        .filter(key -> key.columns().equals(columns))
                        .toList();
    }
}
