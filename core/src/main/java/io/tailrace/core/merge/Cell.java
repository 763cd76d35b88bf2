package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import org.jspecify.annotations.Nullable;

/**
 * One value with its write timestamp, or the tombstone of one. A row marker is a cell with an empty value.
 *
 * @param ttl in seconds; 0 unless it expires
 * @param second when it expires or was deleted, in seconds since the epoch; otherwise {@link #NEVER}
 * @param value empty in a tombstone
 */
public record Cell(long timestamp, int ttl, long second, ByteString value) implements ColumnData {
    public static final long NEVER = Long.MAX_VALUE;

    public static Cell live(long timestamp, ByteString value) {
        return new Cell(timestamp, 0, NEVER, value);
    }

    public static Cell tombstone(long timestamp, long second) {
        return new Cell(timestamp, 0, second, ByteString.EMPTY);
    }

    public boolean isTombstone() {
        return ttl == 0 && second != NEVER;
    }

    public boolean isExpiring() {
        return ttl != 0;
    }

    /** The first difference decides: timestamp, then tombstone over expiring over plain, later death, lower TTL, value. */
    public boolean beats(Cell other) {
        if (timestamp != other.timestamp) {
            return timestamp > other.timestamp;
        }
        if (rank() != other.rank()) {
            return rank() > other.rank();
        }
        if (second != other.second) {
            return second > other.second;
        }
        if (ttl != other.ttl) {
            return ttl < other.ttl;
        }
        return value.compareTo(other.value) > 0;
    }

    private int rank() {
        if (isExpiring()) {
            return 1;
        }
        return isTombstone() ? 2 : 0;
    }

    static @Nullable Cell winner(@Nullable Cell left, @Nullable Cell right) {
        return left == null || (right != null && right.beats(left)) ? right : left;
    }

    @Override
    public Cell merge(ColumnData other) {
        Cell that = (Cell) other;
        return that.beats(this) ? that : this;
    }

    @Override
    public @Nullable Cell filter(CellFilter sieve) {
        return sieve.keeps(timestamp, second) ? this : null;
    }

    @Override
    public boolean isLive(long now) {
        return !isTombstone() && now < second;
    }

    @Override
    public @Nullable ByteString read(CqlType type, long now) {
        return isLive(now) ? value : null;
    }

    @Override
    public long nextExpiry(long now) {
        return isLive(now) ? second : NEVER;
    }

    @Override
    public long firstDeath() {
        return second;
    }

    @Override
    public long maxTimestamp() {
        return timestamp;
    }

    @Override
    public Cell conceal() {
        return new Cell(timestamp, ttl, second, ByteString.EMPTY);
    }
}
