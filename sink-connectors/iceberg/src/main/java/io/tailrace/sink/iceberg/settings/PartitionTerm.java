package io.tailrace.sink.iceberg.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/**
 * One field of a table's partitioning.
 *
 * @param column by its name in Cassandra
 * @param transform as Iceberg spells it
 */
public record PartitionTerm(String column, String transform) {
    private static final String NAME = "\\s*(\"(?:[^\"]|\"\")++\"|[a-z0-9_]++)\\s*";
    private static final String WIDTH = "\\s*([1-9][0-9]{0,8})\\s*";
    private static final Pattern TERM = Pattern.compile(
            "(?iU)\\G\\s*(?:(year|month|day|hour|identity)s?\\s*\\(" + NAME + "\\)|(bucket|truncate)\\s*\\((?:" + WIDTH
                    + "," + NAME + "|" + NAME + "," + WIDTH + ")\\)|" + NAME + ")\\s*(?:,|$)");

    /** As Spark and Trino write them, with commas between. Names are read as in CQL. */
    static List<PartitionTerm> parseAll(String text) {
        List<PartitionTerm> terms = new ArrayList<>();
        int end = 0;
        for (Matcher term = TERM.matcher(text); term.find(); end = term.end()) {
            String name = first(term, 2, 5, 6, 8);
            String transform = term.group(3) != null
                    ? term.group(3) + "[" + first(term, 4, 7) + "]"
                    : Objects.requireNonNullElse(term.group(1), "identity");
            terms.add(new PartitionTerm(
                    name.startsWith("\"")
                            ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                            : name.toLowerCase(Locale.ROOT),
                    transform.toLowerCase(Locale.ROOT)));
        }
        if (end < text.length()) {
            throw new ConfigException(
                    "Cannot read the partitioning from \"" + text.substring(end).strip()
                            + "\" on. Write columns, or year(c), month(c), day(c), hour(c), bucket(N, c) or truncate(N, c), with commas between.");
        }
        return terms.stream().distinct().toList();
    }

    private static String first(Matcher term, int... groups) {
        return Arrays.stream(groups)
                .mapToObj(term::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }
}
