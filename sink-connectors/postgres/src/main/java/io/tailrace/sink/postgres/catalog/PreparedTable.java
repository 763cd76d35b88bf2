package io.tailrace.sink.postgres.catalog;

import io.tailrace.sink.postgres.catalog.Relation.Attribute;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.List;

/**
 * A table that is ready for rows.
 *
 * @param revision new with each change, so that a task can tell cheaply whether its copy is current
 */
public record PreparedTable(TargetTable target, TargetLayout layout, Relation relation, String revision) {
    /** Of the relation that holds its rows, for SQL. */
    public String name() {
        return relation.name();
    }

    public TableMode mode() {
        return layout.mode();
    }

    /** The columns, besides the key and the sink's own, that it writes. */
    public List<Column> written() {
        return layout.valuesAndRetired().stream()
                .filter(column -> relation.isWritable(column.target()) || overflows(column))
                .toList();
    }

    /** The layout, with every column that the table lacks as one that it is not to be given. */
    public TargetLayout asItStands() {
        return layout.omitting(
                layout.lacking(column -> relation.columns().containsKey(column.target()) || overflows(column)));
    }

    public boolean overflows(Column column) {
        return Overflow.holds(relation, layout, column);
    }

    public Attribute attribute(Column column) {
        return overflows(column)
                ? new Attribute(0, column.type(), column.type(), false, false)
                : relation.column(column.target());
    }

    /** A written column of the table {@code t}, in SQL. */
    public String valueOf(Column column) {
        return overflows(column) ? Overflow.valueOf(column) : "t." + column.quoted();
    }

    public boolean hasSpelling() {
        return relation.columns().containsKey(SqlNames.SPELLING);
    }

    /** A user's key is never changed, so there a spelling only shows that two keys collide. */
    public boolean hasSpellingInKey() {
        return layout.madeBySink() && hasSpelling();
    }

    public String keyNames() {
        return layout.keyNames(hasSpellingInKey());
    }
}
