package io.tailrace.sink.postgres.statements;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tailrace.sink.postgres.catalog.KeySpelling;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation.Attribute;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The SQL conditions under which a row of the table {@code t} has the key of a row of the {@link BatchSql}. */
public final class KeyMatch {
    /** The types whose values a user's column of another type may round. */
    private static final Set<String> ROUNDED = Set.of("numeric", "real", "double precision", "timestamptz");

    private final PreparedTable stored;
    private final List<Column> key;

    public KeyMatch(PreparedTable stored) {
        this.stored = stored;
        this.key = stored.layout().key();
    }

    public int width() {
        return key.size();
    }

    /** The parameters of a {@link BatchSql} of the rows' keys. */
    public Object[] arrays(List<EncodedRow> rows) {
        return BatchSql.arrays(rows, width());
    }

    /**
     * Each group of rows under the condition by which Postgres takes keys for equal. IS NOT DISTINCT FROM cannot use an index,
     * so they are grouped by which parts of their key are null.
     */
    public <T> Map<String, List<T>> byEquality(List<T> rows, Function<T, List<@Nullable String>> cells) {
        Map<String, List<T>> groups = new HashMap<>();
        rows.stream()
                .collect(groupingBy(row -> cells.apply(row).subList(0, width()).stream()
                        .map(Objects::isNull)
                        .toList()))
                .forEach((nulls, group) -> groups.put(equal(nulls), group));
        return groups;
    }

    /** Each group of rows under the condition that finds exactly their keys. */
    public Map<String, List<EncodedRow>> byCondition(List<EncodedRow> rows) {
        Map<String, List<EncodedRow>> groups = new HashMap<>();
        byEquality(rows, EncodedRow::cells).forEach((equal, group) -> groups.put(equal + " AND " + same(), group));
        return groups;
    }

    private String equal(List<Boolean> nulls) {
        return IntStream.range(0, width())
                .mapToObj(i -> "t." + key.get(i).quoted() + (nulls.get(i) ? " IS NULL" : " = " + cell(key.get(i))))
                .collect(joining(" AND "));
    }

    /** Of equal keys, whether Cassandra takes them for one too. */
    String same() {
        StringJoiner condition = new StringJoiner(" AND ").setEmptyValue("true");
        key.stream()
                .filter(this::isMatchedAsText)
                .forEach(column -> condition.add("t." + column.quoted() + "::text COLLATE \"C\" IS NOT DISTINCT FROM "
                        + cell(column) + "::text"));
        if (stored.hasSpelling()) {
            // There, a row from before the column has none, and takes that of its next write.
            condition.add("t." + SqlNames.SPELLING + (isRespelled() ? " IN ('', " : " = (") + spelling() + ")");
        }
        if (mayRound()) {
            condition.add(isKept());
        }
        return condition.toString();
    }

    /** Whether two rows of Cassandra could meet in one of the table. */
    boolean mayCollide() {
        return !stored.hasSpellingInKey()
                && (stored.hasSpelling() || key.stream().anyMatch(this::isMatchedAsText));
    }

    boolean mayRound() {
        return key.stream().anyMatch(this::mayRound);
    }

    /** Whether the key comes back from the user's columns as it went in. */
    String isKept() {
        return key.stream()
                .filter(this::mayRound)
                .map(column -> readBack(column) + "::" + column.type() + " IS NOT DISTINCT FROM " + typed(column))
                .collect(joining(" AND "));
    }

    String spelling() {
        return "coalesce(b.spelling, " + plainSpelling() + ")";
    }

    /** That of a key which Postgres prints faithfully. */
    String plainSpelling() {
        if (isRespelled()) {
            // A text counts only where its column would print it otherwise.
            return key.stream()
                    .filter(column ->
                            !column.matchedAsText() && stored.relation().respells(column))
                    .map(column -> " || coalesce(' " + key.indexOf(column) + ":' || nullif(" + sent(column) + ", "
                            + readBack(column) + "), '')")
                    .collect(joining("", KeySpelling.printed(key, this::typed), ""));
        }
        return stored.hasSpellingInKey() ? KeySpelling.printed(key, this::cell) : "''";
    }

    /** Whether the spelling is all that tells keys apart in a user's columns. */
    boolean isRespelled() {
        return stored.hasSpelling()
                && !stored.layout().madeBySink()
                && key.stream().anyMatch(stored.relation()::respells);
    }

    private String cell(Column column) {
        return sent(column) + "::" + stored.attribute(column).cast();
    }

    private String typed(Column column) {
        return sent(column) + "::" + column.type();
    }

    /** The text that the column would make of it. */
    private String readBack(Column column) {
        return sent(column) + "::" + stored.attribute(column).declared() + "::text";
    }

    /** The text that the sink has sent. */
    private String sent(Column column) {
        return "b.c" + key.indexOf(column);
    }

    /** Not in a column of the user's type, which may spell the same value otherwise, unless it holds text as it came. */
    private boolean isMatchedAsText(Column column) {
        Attribute held = stored.attribute(column);
        return column.matchedAsText() ? held.declared().equals(column.type()) : held.isLoose();
    }

    private boolean mayRound(Column column) {
        Attribute held = stored.attribute(column);
        if (held.isText()) {
            // A varchar(n) cuts the spaces at the end of a longer text, with no error.
            return !held.declared().equals(held.cast())
                    && held.cast().equals("character varying")
                    && column.type().equals("text");
        }
        return ROUNDED.contains(column.type())
                && !held.declared()
                        .replace("timestamp with time zone", "timestamptz")
                        .equals(column.type());
    }
}
