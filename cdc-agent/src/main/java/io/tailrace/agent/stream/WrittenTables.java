package io.tailrace.agent.stream;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.RecentWrites;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Tells from the counts of published changes which tables have been written lately. */
final class WrittenTables {
    /** A reconciler whose time is further behind than this asks Kafka about every table. */
    private static final long WINDOW_MILLIS = 5_000;

    private record Seen(long count, long changedAt) {}

    private final Map<TableName, Seen> seen = new HashMap<>();
    private final long startedAt;

    /** @param startedAt what an earlier process published before this time is not known */
    WrittenTables(long startedAt) {
        this.startedAt = startedAt;
    }

    RecentWrites at(long now, Set<TableName> tables, ToLongFunction<TableName> published) {
        long since = Math.max(startedAt, now - WINDOW_MILLIS);
        List<TableName> written = new ArrayList<>();
        for (TableName table : tables) {
            long count = published.applyAsLong(table);
            Seen last = seen.getOrDefault(table, new Seen(0, 0));
            if (count != last.count()) {
                last = new Seen(count, now);
                seen.put(table, last);
            }
            if (last.changedAt() >= since) {
                written.add(table);
            }
        }
        return RecentWrites.of(since, written);
    }
}
