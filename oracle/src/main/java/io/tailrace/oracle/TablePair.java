package io.tailrace.oracle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table in Cassandra and its copy in one sink.
 *
 * @param target the sink's server, such as Postgres
 * @param place where that keeps the table
 * @param setAside how many rows the sink says that its target cannot hold
 */
public record TablePair(
        String target, String place, TableContents source, TableContents sink, long setAside, String setAsideReason) {

    TablePair withSetAside(long rows, String reason) {
        return new TablePair(target, place, source, sink, rows, reason);
    }

    /** Whether the sink holds no wrong row, and lacks only as many as it has set aside. */
    public boolean isAccountedFor() {
        return surplus().isEmpty() && missing().size() == setAside;
    }

    public boolean isEqual() {
        return source.rows().size() == sink.rows().size() && missing().isEmpty();
    }

    /** The source's rows that the sink lacks. */
    public List<List<String>> missing() {
        return subtract(source.rows(), sink.rows());
    }

    /** The sink's rows that the source lacks. A row that is there twice counts. */
    public List<List<String>> surplus() {
        return subtract(sink.rows(), source.rows());
    }

    /** One line for each row that is on one side only. */
    public List<String> differences() {
        List<String> lines = new ArrayList<>();
        missing().forEach(row -> lines.add(source.name() + " in " + target + " lacks " + describe(row)));
        surplus().forEach(row -> lines.add(source.name() + " in " + target + " should not hold " + describe(row)));
        return lines;
    }

    private String describe(List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> source.columns().get(i).name() + "=" + row.get(i))
                .collect(Collectors.joining(", "));
    }

    private static List<List<String>> subtract(List<List<String>> rows, List<List<String>> others) {
        Map<List<String>, Integer> counts = new HashMap<>();
        others.forEach(row -> counts.merge(row, 1, Integer::sum));
        List<List<String>> left = new ArrayList<>();
        for (List<String> row : rows) {
            if (counts.merge(row, -1, Integer::sum) < 0) {
                left.add(row);
            }
        }
        return left;
    }
}
