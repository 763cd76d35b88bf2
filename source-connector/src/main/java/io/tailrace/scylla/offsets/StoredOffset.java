package io.tailrace.scylla.offsets;

import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** A {@link SliceCheckpoint} as Connect stores it. */
public final class StoredOffset {
    private static final int VERSION = 1;

    private StoredOffset() {}

    public static Map<String, Object> partition(TableName table, int slice) {
        // Connect looks a partition up by its bytes, so the order is fixed.
        return new TreeMap<>(Map.of("table", table.toString(), "slice", Integer.toString(slice)));
    }

    /** @throws SetupException if it is malformed, or of a later release */
    public static SliceCheckpoint read(Map<String, ?> offset) {
        try {
            if (number(offset, "version") > VERSION) {
                throw new SetupException("This connector's offsets have version " + number(offset, "version")
                        + ", and this release knows only " + VERSION + ". Upgrade Tailrace here.");
            }
            long floor = number(offset, "floor_ms");
            long settled = number(offset, "settled_ms");
            return new SliceCheckpoint(
                    UUID.fromString(text(offset, "table_id")),
                    UUID.fromString(text(offset, "log_id")),
                    number(offset, "log_ttl_ms"),
                    number(offset, "generation"),
                    floor,
                    settled,
                    offset.get("scanned_token") != null,
                    number(offset, "scanned_token", 0),
                    // Where these are missing, a TRUNCATE since the floor and an ALTER since the last reading are news.
                    new GapMarks(
                            number(offset, "truncated_ms", floor),
                            number(offset, "altered_us", settled * 1000),
                            number(offset, "swept_ms", settled),
                            Boolean.parseBoolean(String.valueOf(offset.get("stale")))));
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

    private static long number(Map<String, ?> offset, String name, long ifMissing) {
        return offset.get(name) == null ? ifMissing : number(offset, name);
    }

    public static Map<String, Object> of(SliceCheckpoint checkpoint) {
        Map<String, Object> offset = new TreeMap<>();
        offset.put("version", VERSION);
        offset.put("table_id", checkpoint.tableId().toString());
        offset.put("log_id", checkpoint.logId().toString());
        offset.put("log_ttl_ms", checkpoint.logTtl());
        offset.put("generation", checkpoint.generation());
        offset.put("floor_ms", checkpoint.floor());
        offset.put("settled_ms", checkpoint.settled());
        offset.put("truncated_ms", checkpoint.marks().truncatedAt());
        offset.put("altered_us", checkpoint.marks().alteredAt());
        offset.put("swept_ms", checkpoint.marks().swept());
        offset.put("stale", checkpoint.marks().isStale());
        if (checkpoint.hasSnapshot()) {
            // As text, since JSON tools round numbers of this size.
            offset.put("scanned_token", Long.toString(checkpoint.scanned()));
        }
        return offset;
    }
}
