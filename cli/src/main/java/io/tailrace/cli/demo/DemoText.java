package io.tailrace.cli.demo;

import io.tailrace.admin.status.Units;
import io.tailrace.admin.tail.TableTail;
import io.tailrace.cli.tail.EventText;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.TableContents;
import io.tailrace.oracle.TablePair;
import io.tailrace.oracle.script.Step.Statement;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Everything that the demo prints about statements, events and rows. */
final class DemoText {
    private static final int MAX_EVENTS = 5;
    private static final int MAX_DIFFERENCES = 10;
    private static final int MAX_LINE = 400;

    private final PrintStream out;
    private final Map<TableContents.Name, Set<List<String>>> lastShown = new HashMap<>();

    DemoText(PrintStream out) {
        this.out = out;
    }

    void say(String text) {
        out.println();
        out.println(text);
    }

    void statement(Statement statement) {
        out.println();
        statement.remarks().forEach(remark -> out.println("-- " + remark));
        print("cql>", "     ", (statement.cql() + ";").lines().toList());
    }

    void events(List<TableTail.Event> events) {
        section("Kafka", List.of(events.get(0).raw().topic()));
        events.stream().limit(MAX_EVENTS).forEach(event -> section("", EventText.lines(event, false)));
        if (events.size() > MAX_EVENTS) {
            section("", List.of("(" + (events.size() - MAX_EVENTS) + " more)"));
        }
    }

    void noEvent() {
        section("Kafka", List.of("no row event: no captured row has changed"));
    }

    /**
     * One table in each sink. Sinks that hold the same rows share a grid. Rows that are new since the last time come
     * first, so that a long table does not hide them.
     */
    void rows(List<TablePair> copies) {
        Map<List<List<String>>, List<TablePair>> alike = new LinkedHashMap<>();
        for (TablePair copy : copies) {
            alike.computeIfAbsent(Grids.sorted(copy.sink().rows(), List.of()), rows -> new ArrayList<>())
                    .add(copy);
        }
        TableContents first = copies.get(0).sink();
        Set<List<String>> earlier = lastShown.getOrDefault(first.name(), Set.of());
        alike.forEach((rows, sharing) -> {
            sharing.forEach(copy -> section(copy.target(), List.of(copy.place())));
            List<List<String>> changed =
                    rows.stream().filter(row -> !earlier.contains(row)).toList();
            section("", Grids.grid(first.columnNames(), Grids.sorted(rows, changed)));
        });
        lastShown.put(
                first.name(), alike.keySet().stream().flatMap(List::stream).collect(Collectors.toSet()));
    }

    void verdict(List<TablePair> pairs) {
        Map<TableContents.Name, List<TablePair>> tables = Comparison.byTable(pairs);
        tables.forEach((name, copies) -> {
            say(name + (copies.stream().allMatch(TablePair::isEqual) ? ": equal" : ": DIFFERENT"));
            print(" ", "  ", Grids.sideBySide(copies));
        });
        int rows = tables.values().stream()
                .mapToInt(copies -> copies.get(0).source().rows().size())
                .sum();
        out.println();
        for (String target : pairs.stream().map(TablePair::target).distinct().toList()) {
            List<String> differences = Comparison.differences(
                    pairs.stream().filter(pair -> pair.target().equals(target)).toList());
            out.println(
                    differences.isEmpty()
                            ? target + " equals Cassandra: " + Units.count(rows, "row") + " in "
                                    + Units.count(tables.size(), "table") + "."
                            : target + " differs from Cassandra:");
            print(" ", "  ", differences.stream().limit(MAX_DIFFERENCES).toList());
        }
        pairs.stream()
                .filter(pair -> pair.setAside() > 0)
                .forEach(pair -> out.println(pair.target() + " has set aside " + Units.count(pair.setAside(), "row")
                        + " of " + pair.source().name() + ": " + pair.setAsideReason()));
    }

    private void section(String label, List<String> lines) {
        print(String.format("     %-14s", label), " ".repeat(20), lines);
    }

    private void print(String label, String indent, List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            out.println(((i == 0 ? label + " " : indent)
                            + Grids.shorten(lines.get(i).stripTrailing(), MAX_LINE))
                    .stripTrailing());
        }
    }
}
