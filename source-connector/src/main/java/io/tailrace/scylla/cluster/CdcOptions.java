package io.tailrace.scylla.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code cdc} option.
 *
 * @param ttlSeconds how long the log keeps a write; 0 for ever
 */
public record CdcOptions(boolean enabled, boolean hasValues, long ttlSeconds, Map<String, String> all) {
    private static final long DEFAULT_TTL = 86_400;
    /** Beyond the re-scan, the log must outlast a checkpoint's wait for Connect. */
    private static final long SPARE_SECONDS = 120;

    /** From the schema extension: a count, then each name and value after its length, all numbers little-endian. */
    public static CdcOptions parse(@Nullable ByteBuffer extension) {
        Map<String, String> all = new TreeMap<>();
        if (extension != null) {
            ByteBuffer in = extension.duplicate().order(ByteOrder.LITTLE_ENDIAN);
            for (int left = in.getInt(); left > 0; left--) {
                all.put(text(in), text(in));
            }
        }
        return new CdcOptions(
                "true".equals(all.get("enabled")),
                !"keys".equals(all.get("delta")),
                all.containsKey("ttl") ? Long.parseLong(all.get("ttl")) : DEFAULT_TTL,
                all);
    }

    private static String text(ByteBuffer in) {
        return new String(ByteString.read(in, in.getInt()).array(), UTF_8);
    }

    /** Why the log is of no use, with the statement that fixes it; null if it is. */
    public @Nullable String problem(TableName table, long rescanMillis) {
        long least = rescanMillis / 1000 + SPARE_SECONDS;
        boolean isBrief = ttlSeconds != 0 && ttlSeconds < least;
        String cause = !enabled
                ? "has no CDC"
                : !hasValues ? "logs keys without values" : isBrief ? "keeps its log for under " + least + " s" : null;
        if (cause == null) {
            return null;
        }
        // The statement replaces every option, so it repeats those that are fine.
        Map<String, String> fixed = new TreeMap<>(all);
        fixed.put("enabled", "true");
        fixed.replace("delta", "full");
        if (isBrief) {
            fixed.put("ttl", Long.toString(Math.max(least, DEFAULT_TTL)));
        }
        return table + " " + cause + ". Run: ALTER TABLE " + ScyllaCluster.quote(table) + " WITH cdc = "
                + fixed.entrySet().stream()
                        .map(option -> "'" + option.getKey() + "': '" + option.getValue() + "'")
                        .collect(Collectors.joining(", ", "{", "};"));
    }
}
