package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.catalog.Overflow;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The statements that let a table hold some events, and its layout after them. A second task finds none left to run.
 *
 * @param startsAfresh whether the rows that are there are of an earlier Cassandra table
 */
record Migration(TargetLayout layout, Alterations table, boolean startsAfresh) {
    /**
     * Throws {@link TableBlockedException} if no change that the sink may make will do, or {@link RejectedRowException} if
     * other rows may fare better.
     *
     * @param saved the last layout under this name, which may be of a table that has gone
     */
    static Migration plan(
            TargetTable target,
            @Nullable Relation relation,
            @Nullable TargetLayout saved,
            TableRequirement required,
            PostgresSettings settings) {
        RowShape shape = required.shape();
        boolean isKnown = saved != null && relation != null && relation.follows(saved);
        TargetLayout start =
                isKnown ? Objects.requireNonNull(saved) : firstLayout(target, relation, saved, shape, settings);
        start.requireFor(target, settings.mode());
        Alterations table = new Alterations(target, relation, start);
        boolean startsAfresh = start.givesWayTo(shape);
        // A tombstone names no columns, so a table that has seen nothing else is still being made.
        boolean isBeingMade = relation == null || startsAfresh || (isKnown && start.keyDefinedAt() == Long.MIN_VALUE);
        if (relation != null && isKnown && !settings.addsColumns()) {
            start = start.omitting(start.lacking(column -> table.has(column.target())));
        }
        if (startsAfresh) {
            TargetLayout next = TargetLayout.first(start.source(), start.mode(), start.userTable(), shape, start);
            if (relation != null && start.madeBySink()) {
                KeyConstraints.replace(table, start, next, shape);
            } else if (relation != null && settings.passesDeletes()) {
                KeyConstraints.endRows(table, start.mode());
            }
            start = next;
        }
        if (relation == null) {
            KeyConstraints.create(table, start);
        }
        TargetLayout layout = start;
        if (start.hasKeyOf(shape)) {
            layout = new LayoutMerge(start, table).merge(shape, settings.dropsColumns());
            KeyConstraints.require(target, layout, relation, table::has, isKnown);
        } else if (relation != null) {
            return new Migration(start, table, false);
        }
        table.addIfMissing(SqlNames.ROW_VERSION, "bigint NOT NULL DEFAULT 0");
        layout.mode().marks().forEach(mark -> table.addIfMissing(mark.column, mark.definition));
        if (!layout.madeBySink() && !settings.addsColumns() && table.changesColumns()) {
            throw new TableBlockedException(target.quoted() + " lacks the sink's own columns. " + table.remedy());
        }
        for (Column column : layout.wanted()) {
            boolean isDue = layout.madeBySink() && (isBeingMade || table.hasGivenUp(column.target()));
            if (settings.addsColumns() || (isDue && !layout.omitted().contains(column.target()))) {
                table.addValueIfMissing(column);
            }
        }
        Set<String> omitted = layout.lacking(column -> table.has(column.target()));
        omitted.removeIf(table::has);
        layout = layout.omitting(omitted);
        if (layout.hasKeyOf(shape)) {
            KeyConstraints.widen(target, layout, relation, table, required, settings);
            if (required.has(TableRequirement.Extra.OVERFLOW) && layout.madeBySink()) {
                table.overflow(Overflow.beyondAPage(layout, table::has));
            }
        }
        return new Migration(layout, table, startsAfresh && relation != null);
    }

    boolean changesNothingIn(PreparedTable stored) {
        return table.statements().isEmpty()
                && layout.equals(stored.layout())
                && !stored.relation().lacksItsView();
    }

    private static TargetLayout firstLayout(
            TargetTable target,
            @Nullable Relation relation,
            @Nullable TargetLayout saved,
            RowShape shape,
            PostgresSettings settings) {

        // A table that may gain no columns later must come back with all that it had.
        if (relation == null
                && !settings.addsColumns()
                && saved != null
                && saved.madeBySink()
                && saved.isFor(target, settings.mode())) {
            return saved;
        }
        long userTable = relation == null || relation.isOurs() ? 0 : relation.oid();
        return TargetLayout.first(target.source().toString(), settings.mode(), userTable, shape, saved);
    }
}
