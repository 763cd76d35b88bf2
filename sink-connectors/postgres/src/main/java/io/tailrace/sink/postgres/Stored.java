package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.postgres.Layout.Column;
import io.tailrace.sink.postgres.Relation.Attribute;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table that is ready for rows.
 *
 * @param revision new with each change, so that a task can tell cheaply whether its copy is current
 */
record Stored(Layout layout, Relation relation, String revision) {
    /** The columns, besides the key and the sink's own, that it writes. */
    List<Column> written() {
        return layout.valuesAndRetired().stream()
                .filter(column -> relation.isWritable(column.target()) || overflows(column))
                .toList();
    }

    /** The layout, with every column that the table lacks as one that it is not to be given. */
    Layout asItStands() {
        Stream<String> lacking = layout.wanted().stream()
                .filter(column -> !relation.columns().containsKey(column.target()) && !overflows(column))
                .map(Column::target);
        return layout.omitting(Stream.concat(layout.omitted().stream(), lacking).collect(toSet()));
    }

    boolean overflows(Column column) {
        return Overflow.holds(relation, layout, column);
    }

    Attribute attribute(Column column) {
        return overflows(column)
                ? new Attribute(0, column.type(), column.type(), false)
                : relation.column(column.target());
    }

    /** A written column of the table {@code t}, in SQL. */
    String valueOf(Column column) {
        return overflows(column) ? Overflow.valueOf(column) : "t." + column.quoted();
    }

    boolean hasSpelling() {
        return relation.columns().containsKey(Names.SPELLING);
    }

    /** A user's key is never changed, so there a spelling only shows that two keys collide. */
    boolean hasSpellingInKey() {
        return layout.madeBySink() && hasSpelling();
    }

    String keyNames() {
        return layout.keyNames(hasSpellingInKey());
    }
}
