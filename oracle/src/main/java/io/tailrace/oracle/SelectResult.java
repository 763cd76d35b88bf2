package io.tailrace.oracle;

import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What SELECT returned, in the driver's Java types. */
record SelectResult(TableContents.Name name, List<TableContents.Column> columns, List<List<@Nullable Object>> rows) {
    TableContents as(BiFunction<TableContents.Column, @Nullable Object, String> literal) {
        return new TableContents(
                name,
                columns,
                rows.stream()
                        .map(row -> IntStream.range(0, columns.size())
                                .mapToObj(i -> literal.apply(columns.get(i), row.get(i)))
                                .toList())
                        .toList());
    }
}
