package io.tailrace.support.metrics;

import io.tailrace.core.tables.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** A count for each table. Adding takes no lock and allocates nothing, from any thread. */
public final class TableCounter {
    private final Map<TableName, LongAdder> counts = new ConcurrentHashMap<>();

    public void add(TableName table, long amount) {
        LongAdder count = counts.get(table);
        (count != null ? count : counts.computeIfAbsent(table, unused -> new LongAdder())).add(amount);
    }

    /** Prometheus sees no increase in a series that begins at 1. */
    public void startAtZero(TableName table) {
        add(table, 0);
    }

    public long of(TableName table) {
        LongAdder count = counts.get(table);
        return count == null ? 0 : count.sum();
    }

    public long total() {
        return counts.values().stream().mapToLong(LongAdder::sum).sum();
    }

    public void writeTo(Scrape.Family family) {
        counts.forEach((table, count) ->
                family.add((double) count.sum(), "keyspace", table.keyspace(), "table", table.table()));
    }
}
