package io.tailrace.sink.postgres.statements;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Rows as the table {@code b} of one statement, with an array for each column whatever their number. */
public final class BatchSql {
    private BatchSql() {}

    /** With the first {@code width} cells of each row as c0, c1 and so on. Places are counted from 1. */
    public static String sql(int width) {
        return "unnest(?::bytea[], ?::bigint[], ?::text[]" + ", ?::text[]".repeat(width)
                + ") WITH ORDINALITY AS b(hash, version, spelling"
                + IntStream.range(0, width).mapToObj(i -> ", c" + i).collect(joining()) + ", place)";
    }

    public static Object[] arrays(List<EncodedRow> rows, int width) {
        List<Object> arrays = new ArrayList<>();
        arrays.add(rows.stream().map(EncodedRow::keyHash).toArray(byte[][]::new));
        arrays.add(rows.stream().mapToLong(row -> row.event().version()).toArray());
        arrays.add(rows.stream().map(EncodedRow::spelling).toArray(String[]::new));
        for (int i = 0; i < width; i++) {
            int column = i;
            arrays.add(rows.stream().map(row -> row.cells().get(column)).toArray(String[]::new));
        }
        return arrays.toArray();
    }
}
