package io.tailrace.cli.trace;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tailrace.admin.status.ColumnInfo;
import io.tailrace.cli.common.TextColumns;
import io.tailrace.verifier.trace.RowTrace;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A trace as one screen. A star marks each value that differs. */
final class TraceText {
    private static final int MAX_WIDTH = 40;

    private TraceText() {}

    static List<String> lines(RowTrace trace) {
        List<String> lines = new ArrayList<>(List.of(trace.summary(), ""));
        lines.addAll(copies(trace));
        lines.add("");
        trace.copies().stream()
                .filter(copy -> !copy.note().isEmpty())
                .forEach(copy -> lines.add(copy.name() + ": " + copy.note()));
        lines.addAll(trace.notes());
        lines.add("");
        lines.addAll(trace.changes().isEmpty() ? List.of("No change of this row was found.") : changes(trace));
        if (!trace.isSearchComplete()) {
            lines.add("The topics were not searched to their start. Raise --timeout to look further back.");
        }
        // Names and values must not steer the terminal.
        return lines.stream()
                .map(line -> line.replaceAll("\\p{Cc}", "?").stripTrailing())
                .toList();
    }

    private static List<String> copies(RowTrace trace) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(row("COLUMN", trace, copy -> copy.name().toUpperCase(Locale.ROOT)));
        rows.add(row("", trace, TraceText::state));
        trace.columns().forEach(column -> rows.add(row(column.name(), trace, copy -> cell(column, copy))));
        return TextColumns.align(rows);
    }

    private static List<String> row(String first, RowTrace trace, Function<Copy, String> cell) {
        return Stream.concat(Stream.of(first), trace.copies().stream().map(cell))
                .toList();
    }

    private static String state(Copy copy) {
        if (copy.state() == RowTrace.State.REFERENCE) {
            return copy.values() == null ? "(no row)" : "";
        }
        return (copy.state().isWrong() ? "* " : "") + "(" + copy.state() + ")";
    }

    private static String cell(ColumnInfo column, Copy copy) {
        Map<String, String> values = copy.values();
        if (values == null) {
            return "-";
        }
        if (column.excluded()) {
            return "(hidden)";
        }
        return copy.differing().contains(column.name())
                ? "* " + cut(values.getOrDefault(column.name(), "(differs)"))
                : cut(values.getOrDefault(column.name(), "-"));
    }

    private static List<String> changes(RowTrace trace) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("WRITE TIME", "CHANGE", "NODES", "COLUMNS")));
        for (Write write : trace.changes()) {
            rows.add(List.of(
                    write.writtenAt(),
                    write.kind(),
                    write.nodes().stream()
                            .map(node -> requireNonNullElse(node.address(), node.id()))
                            .collect(joining(" ")),
                    write.cells().entrySet().stream()
                            .map(cell -> cell.getKey() + " " + cut(cell.getValue()))
                            .collect(joining("; "))));
        }
        return TextColumns.align(rows);
    }

    private static String cut(String text) {
        return text.length() <= MAX_WIDTH ? text : text.substring(0, MAX_WIDTH - 3) + "...";
    }
}
