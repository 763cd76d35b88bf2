package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.postgres.catalog.Relation.Attribute;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table that is ready for rows.
 *
 * @param revision new with each change, so that a task can tell cheaply whether its copy is current
 */
public record PreparedTable(TargetLayout layout, Relation relation, String revision) {
    /** The columns, besides the key and the sink's own, that it writes. */
    public List<Column> written() {
        return layout.valuesAndRetired().stream()
                .filter(column -> relation.isWritable(column.target()) || overflows(column))
                .toList();
    }

    /** The layout, with every column that the table lacks as one that it is not to be given. */
    public TargetLayout asItStands() {
        Stream<String> lacking = layout.wanted().stream()
                .filter(column -> !relation.columns().containsKey(column.target()) && !overflows(column))
                .map(Column::target);
        return layout.omitting(Stream.concat(layout.omitted().stream(), lacking).collect(toSet()));
    }

    public boolean overflows(Column column) {
        return Overflow.holds(relation, layout, column);
    }

    public Attribute attribute(Column column) {
        return overflows(column)
                ? new Attribute(0, column.type(), column.type(), false)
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
