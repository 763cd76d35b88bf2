package io.tailrace.scylla;

import io.tailrace.core.SetupException;
import io.tailrace.core.TableName;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * How far one slice of one table has come: its offset in Connect. Times are in milliseconds.
 *
 * @param logTtl the shortest under which the unread writes may have been logged; 0 for none
 * @param floor where the generation begins in the log. What was written before is left to its snapshot.
 * @param settled the log is read again from here
 * @param scanned the snapshot has every token of the slice up to this one
 */
record Checkpoint(
        UUID tableId,
        UUID logId,
        long logTtl,
        long generation,
        long floor,
        long settled,
        boolean hasSnapshot,
        long scanned) {
    private static final int VERSION = 1;
    /** ScyllaDB takes a timestamp this far ahead of its clock, and the log's TTL runs by the clock. */
    private static final long FUTURE_MILLIS = 5_000;

    static Map<String, Object> partition(TableName table, int slice) {
        // Connect looks a partition up by its bytes, so the order is fixed.
        return new TreeMap<>(Map.of("table", table.toString(), "slice", Integer.toString(slice)));
    }

    /** @throws SetupException if it is malformed, or of a later release */
    static Checkpoint of(Map<String, ?> offset) {
        try {
            if (number(offset, "version") > VERSION) {
                throw new SetupException("This connector's offsets have version " + number(offset, "version")
                        + ", and this release knows only " + VERSION + ". Upgrade Tailrace here.");
            }
            return new Checkpoint(
                    UUID.fromString(text(offset, "table_id")),
                    UUID.fromString(text(offset, "log_id")),
                    number(offset, "log_ttl_ms"),
                    number(offset, "generation"),
                    number(offset, "floor_ms"),
                    number(offset, "settled_ms"),
                    offset.get("scanned_token") != null,
                    offset.get("scanned_token") == null ? 0 : number(offset, "scanned_token"));
        } catch (IllegalArgumentException e) {
            throw new SetupException(
                    "An offset is malformed (" + e.getMessage()
                            + "). Correct it, or delete it: its table is then resynced.",
                    e);
        }
    }

    private static String text(Map<String, ?> offset, String name) {
        Object value = offset.get(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no " + name);
        }
        return value.toString();
    }

    private static long number(Map<String, ?> offset, String name) {
        return Long.parseLong(text(offset, name));
    }

    Map<String, Object> toOffset() {
        Map<String, Object> offset = new TreeMap<>(Map.of(
                "version",
                VERSION,
                "table_id",
                tableId.toString(),
                "log_id",
                logId.toString(),
                "log_ttl_ms",
                logTtl,
                "generation",
                generation,
                "floor_ms",
                floor,
                "settled_ms",
                settled));
        if (hasSnapshot) {
            // As text, since JSON tools round numbers of this size.
            offset.put("scanned_token", Long.toString(scanned));
        }
        return offset;
    }

    Checkpoint settledAt(long time) {
        return new Checkpoint(tableId, logId, logTtl, generation, floor, time, hasSnapshot, scanned);
    }

    Checkpoint withLogTtl(long ttl) {
        return new Checkpoint(tableId, logId, ttl, generation, floor, settled, hasSnapshot, scanned);
    }

    /** Whether unread writes may have expired. A row keeps the TTL that it was logged with, whatever the table has now. */
    boolean hasExpired(long presentTtl, long now) {
        long ttl = shorter(logTtl, presentTtl);
        return ttl != 0 && settled - FUTURE_MILLIS < now - ttl;
    }

    static long shorter(long ttl, long other) {
        return ttl == 0 || other == 0 ? ttl + other : Math.min(ttl, other);
    }

    Checkpoint scannedTo(long token) {
        return new Checkpoint(tableId, logId, logTtl, generation, floor, settled, hasSnapshot, token);
    }

    /** The generation of a write. One from before the floor only reaches the rows that sinks have until the resync ends. */
    long generationOf(long writeMillis) {
        return writeMillis >= floor ? generation : generation - 1;
    }
}
