package io.tailrace.verifier.result;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts wrong rows by kind, and keeps the first few (Bounded). */
public final class WrongRows {
    /** @param key in JSON: an object of the key's columns, or a string with an address that is no key */
    public record Row(
            @JsonRawValue String key, @JsonUnwrapped Difference difference) {}

    private final int limit;
    private final Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
    private final List<Row> first = new ArrayList<>();

    public WrongRows(int limit) {
        this.limit = limit;
        EnumSet.allOf(Difference.Kind.class).forEach(kind -> counts.put(kind, 0L));
    }

    public void add(Supplier<String> key, Difference difference) {
        counts.merge(difference.kind(), 1L, Long::sum);
        if (first.size() < limit) {
            first.add(new Row(key.get(), difference));
        }
    }

    @JsonAnyGetter
    public Map<Difference.Kind, Long> counts() {
        return counts;
    }

    public long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    @JsonProperty("rows")
    public List<Row> first() {
        return first;
    }
}
