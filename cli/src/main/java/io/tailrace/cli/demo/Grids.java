package io.tailrace.cli.demo;

import io.tailrace.cli.common.TextColumns;
import io.tailrace.oracle.TableContents;
import io.tailrace.oracle.TablePair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows as aligned text. */
final class Grids {
    private static final int MAX_ROWS = 12;
    private static final int MAX_CELL = 48;
    private static final int MAX_WIDTH = 160;

    private Grids() {}

    /** The first rows under their column names. */
    static List<String> grid(List<String> columns, List<List<String>> rows) {
        List<List<String>> cells = new ArrayList<>(List.of(columns));
        rows.stream()
                .limit(MAX_ROWS)
                .forEach(row -> cells.add(row.stream().map(Grids::cell).toList()));
        List<String> lines = new ArrayList<>(TextColumns.align(cells));
        if (rows.isEmpty() || rows.size() > MAX_ROWS) {
            String note = rows.isEmpty() ? "(no rows)" : "(" + (rows.size() - MAX_ROWS) + " more)";
            lines.add(TextColumns.pad(note, lines.get(0).length()));
        }
        return lines;
    }

    /** A table and its copies, two to a row if they fit. Rows that differ come first. */
    static List<String> sideBySide(List<TablePair> copies) {
        // A sink that rounds values is compared with rounded ones. The oracle lists such a sink first.
        TableContents source = copies.get(copies.size() - 1).source();
        List<List<String>> missing =
                copies.stream().flatMap(copy -> copy.missing().stream()).toList();
        List<List<String>> blocks = new ArrayList<>(List.of(titled("Cassandra", source, missing)));
        copies.forEach(copy -> blocks.add(titled(copy.target(), copy.sink(), copy.surplus())));
        int width = blocks.stream()
                .flatMap(List::stream)
                .mapToInt(String::length)
                .max()
                .orElseThrow();
        int across = 2 * width > MAX_WIDTH ? 1 : 2;
        List<String> lines = new ArrayList<>();
        for (int first = 0; first < blocks.size(); first += across) {
            List<List<String>> row = blocks.subList(first, Math.min(first + across, blocks.size()));
            lines.add("");
            IntStream.range(0, row.stream().mapToInt(List::size).max().orElseThrow())
                    .mapToObj(line -> row.stream()
                            .map(block -> TextColumns.pad(line < block.size() ? block.get(line) : "", width))
                            .collect(Collectors.joining("  |  ")))
                    .forEach(lines::add);
        }
        return lines;
    }

    private static List<String> titled(String title, TableContents table, List<List<String>> first) {
        List<String> lines = new ArrayList<>(List.of(title));
        lines.addAll(grid(table.columnNames(), sorted(table.rows(), first)));
        return lines;
    }

    /** In one order on both sides, with some rows ahead of the others. */
    static List<List<String>> sorted(List<List<String>> rows, List<List<String>> first) {
        Set<List<String>> ahead = new HashSet<>(first);
        return rows.stream()
                .sorted(Comparator.comparing((List<String> row) -> !ahead.contains(row))
                        .thenComparing(List::toString))
                .toList();
    }

    static String shorten(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 3) + "...";
    }

    private static String cell(String value) {
        return shorten(value, MAX_CELL).replaceAll("\\p{Cntrl}", " ");
    }
}
