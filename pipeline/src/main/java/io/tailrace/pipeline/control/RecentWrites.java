package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import org.apache.kafka.common.utils.Utils;

/**
 * The tables that may have had a change published since a time. Every other table is idle, and its time can advance without a
 * question to Kafka. Tables are hashed into bits, so the size is bounded, and an idle table may pass for a written one.
 *
 * @param since in milliseconds
 */
public record RecentWrites(long since, ByteString bits) {
    /** Any table may have been written. */
    public static final RecentWrites UNKNOWN = new RecentWrites(Long.MAX_VALUE, ByteString.EMPTY);

    private static final int BITS = 1024;

    public static RecentWrites of(long since, Collection<TableName> tables) {
        BitSet bits = new BitSet();
        tables.forEach(table -> bits.set(bitOf(table)));
        return new RecentWrites(since, ByteString.wrap(bits.toByteArray()));
    }

    private static int bitOf(TableName table) {
        return Utils.toPositive(Utils.murmur2(table.toString().getBytes(UTF_8))) % BITS;
    }

    /** Whether nothing of the table has been published from this time on. */
    public boolean isIdleSince(TableName table, long time) {
        return time >= since && !BitSet.valueOf(bits.array()).get(bitOf(table));
    }

    RecentWrites and(RecentWrites other) {
        BitSet both = BitSet.valueOf(bits.array());
        both.or(BitSet.valueOf(other.bits.array()));
        return new RecentWrites(Math.max(since, other.since), ByteString.wrap(both.toByteArray()));
    }

    static RecentWrites in(JsonNode json) {
        return json.has("written")
                ? new RecentWrites(
                        json.required("written_since_ms").asLong(),
                        ByteString.wrap(
                                Base64.getDecoder().decode(json.get("written").asText())))
                : UNKNOWN;
    }

    void write(ObjectNode json) {
        if (since != UNKNOWN.since) {
            json.put("written_since_ms", since)
                    .put("written", Base64.getEncoder().encodeToString(bits.array()));
        }
    }
}
