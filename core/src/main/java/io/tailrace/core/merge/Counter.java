package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A counter: the sum of its shards, each of which is the running total of one node.
 *
 * <p>A tombstone on the column hides the counter whatever the timestamps. The shards are kept beside it, since a later
 * row deletion can remove the tombstone and leave them. Each shard has its own timestamp, so that a row deletion removes
 * the same shards whenever it arrives.
 *
 * @param shards by id
 */
public record Counter(@Nullable Cell tombstone, List<Shard> shards) implements ColumnData {
    private static final int ID_BYTES = 16;
    private static final int SHARD_BYTES = ID_BYTES + 2 * Long.BYTES;

    public record Shard(ByteString id, long clock, long count, long timestamp) {
        Shard merge(Shard other) {
            Shard later = clock > other.clock || (clock == other.clock && count >= other.count) ? this : other;
            return new Shard(id, later.clock, later.count, Math.max(timestamp, other.timestamp));
        }
    }

    /** From a counter column's cell as Cassandra stores it: a count of header shorts, those, then the shards. */
    public static Counter of(Cell cell) {
        if (cell.isTombstone()) {
            return new Counter(cell, List.of());
        }
        ByteBuffer in = cell.value().buffer();
        int header = in.remaining() < Short.BYTES ? -1 : Short.BYTES * Math.abs(in.getShort());
        if (header < 0 || header > in.remaining() || (in.remaining() - header) % SHARD_BYTES != 0) {
            throw new IllegalArgumentException(
                    "a counter cell of " + cell.value().size() + " bytes holds no whole shards");
        }
        in.position(in.position() + header);
        List<Shard> shards = new ArrayList<>();
        while (in.hasRemaining()) {
            shards.add(new Shard(ByteString.read(in, ID_BYTES), in.getLong(), in.getLong(), cell.timestamp()));
        }
        return new Counter(null, byId(shards.stream()));
    }

    private static List<Shard> byId(Stream<Shard> shards) {
        return List.copyOf(shards.collect(Collectors.toMap(Shard::id, shard -> shard, Shard::merge, TreeMap::new))
                .values());
    }

    @Override
    public Counter merge(ColumnData other) {
        Counter that = (Counter) other;
        return new Counter(
                Cell.winner(tombstone, that.tombstone), byId(Stream.concat(shards.stream(), that.shards.stream())));
    }

    /** A purged tombstone takes its shards along, as compaction does. */
    @Override
    public @Nullable Counter filter(CellFilter sieve) {
        Cell keptTombstone = tombstone == null ? null : tombstone.filter(sieve);
        long death = tombstone == null ? Cell.NEVER : tombstone.second();
        List<Shard> kept = shards.stream()
                .filter(shard -> sieve.keeps(shard.timestamp(), death))
                .toList();
        return keptTombstone == null && kept.isEmpty() ? null : new Counter(keptTombstone, kept);
    }

    @Override
    public boolean isLive(long now) {
        return tombstone == null && !shards.isEmpty();
    }

    @Override
    public @Nullable ByteString read(CqlType type, long now) {
        return isLive(now)
                ? ByteString.ofLong(shards.stream().mapToLong(Shard::count).sum())
                : null;
    }

    @Override
    public long nextExpiry(long now) {
        return Cell.NEVER;
    }

    @Override
    public long firstDeath() {
        return tombstone == null ? Cell.NEVER : tombstone.second();
    }

    @Override
    public long maxTimestamp() {
        return shards.stream()
                .mapToLong(Shard::timestamp)
                .reduce(tombstone == null ? Long.MIN_VALUE : tombstone.timestamp(), Math::max);
    }

    @Override
    public Counter conceal() {
        return new Counter(
                tombstone,
                shards.stream()
                        .map(shard -> new Shard(shard.id(), shard.clock(), 0, shard.timestamp()))
                        .toList());
    }
}
