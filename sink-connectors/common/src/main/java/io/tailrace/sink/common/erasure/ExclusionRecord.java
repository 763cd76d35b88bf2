package io.tailrace.sink.common.erasure;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A place's record of the columns that have left capture. Partitions interleave and are replayed, so row versions say
 * whether a column left or returned last.
 */
record ExclusionRecord(Map<String, Exclusion> columns) {
    /**
     * @param upTo no row of this version or an earlier one is to have a value
     * @param erasedIn the incarnation of the place in which that holds; empty until one does
     * @param returnedAt a later version that has the column again; 0 if none is known
     */
    record Exclusion(long upTo, String erasedIn, long returnedAt) {}

    /** With the exclusions that the events start or end. */
    ExclusionRecord after(List<SinkEvent> events) {
        IdentityHashMap<RowShape, SinkEvent> newest = new IdentityHashMap<>();
        events.forEach(event -> newest.merge(event.shape(), event, SinkEvent::orNewer));
        Map<String, Exclusion> next = new TreeMap<>(columns);
        newest.values().stream()
                .sorted(Comparator.comparingLong(SinkEvent::version))
                .forEach(event -> follow(event, next));
        return new ExclusionRecord(next);
    }

    private static void follow(SinkEvent event, Map<String, Exclusion> columns) {
        long version = event.version();
        for (String name : event.shape().excluded()) {
            Exclusion known = columns.get(name);
            if (known == null || (known.returnedAt() != 0 && version > known.returnedAt())) {
                columns.put(name, new Exclusion(version, "", 0));
            }
        }
        for (SourceColumn column : event.shape().values()) {
            Exclusion known = columns.get(column.name());
            if (known != null && known.returnedAt() == 0 && version > known.upTo()) {
                columns.put(column.name(), new Exclusion(known.upTo(), known.erasedIn(), version));
            }
        }
    }

    /** The columns that one pass over the rows is to erase next, which share their exclusion. Empty if there are none. */
    Set<String> nextToErase(String incarnation) {
        return columns.entrySet().stream()
                .filter(column -> !column.getValue().erasedIn().equals(incarnation))
                .collect(groupingBy(column -> column.getValue().upTo(), mapping(Map.Entry::getKey, toSet())))
                .values()
                .stream()
                .findAny()
                .orElse(Set.of());
    }

    /** Changes no column that has been excluded again since the pass began. */
    ExclusionRecord afterPass(Set<String> names, Exclusion result) {
        Map<String, Exclusion> next = new TreeMap<>(columns);
        next.replaceAll((name, known) -> names.contains(name) && known.upTo() == result.upTo()
                ? new Exclusion(known.upTo(), result.erasedIn(), Math.max(known.returnedAt(), result.returnedAt()))
                : known);
        return new ExclusionRecord(next);
    }

    /** Whether a row of that version is to have no value in the column. */
    boolean excludes(SourceColumn column, long version) {
        Exclusion known = columns.get(column.name());
        return known != null && version <= known.upTo();
    }
}
