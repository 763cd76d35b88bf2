package io.tailrace.verifier.result;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts wrong rows, and keeps the first few (Bounded). */
public final class WrongRows {
    /** @param key in JSON: an object of the key's columns, or a string with an address that is no key */
    record Finding(String key, Difference difference) {}

    private final int limit;
    private final Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
    private final List<Finding> first = new ArrayList<>();

    public WrongRows(int limit) {
        this.limit = limit;
    }

    public void add(Supplier<String> key, Difference difference) {
        counts.merge(difference.kind(), 1L, Long::sum);
        if (first.size() < limit) {
            first.add(new Finding(key.get(), difference));
        }
    }

    long count(Difference.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    public long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    List<Finding> first() {
        return first;
    }
}
