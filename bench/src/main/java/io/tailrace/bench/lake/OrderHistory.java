package io.tailrace.bench.lake;

import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Numbered writes to a table of orders. Each follows from its number, so ten million of them take no memory. */
public record OrderHistory(LongFunction<@Nullable Write> writes) {
    /** It gives the row new values in every column but the key. */
    record Write(long number, long row, boolean isInsert) {
        int partition(int partitions) {
            return (int) (row % partitions);
        }
    }

    /** What a table holds after some writes. The checksum is the sum of each row's last write's number. */
    public record Outcome(long rows, long checksum) {}

    /** The rows are inserted, and from then on random ones are updated. */
    public static OrderHistory insertsThenUpdates(long rows) {
        return new OrderHistory(number -> number < rows ? new Write(number, number, true) : update(number, rows));
    }

    /** Every other write updates a random one of the rows so far. */
    public static OrderHistory halfUpdates() {
        return new OrderHistory(
                number -> number % 2 == 0 ? new Write(number, number / 2, true) : update(number, number / 2 + 1));
    }

    private static Write update(long number, long rows) {
        return new Write(number, new SplittableRandom(~number).nextLong(rows), false);
    }

    /** What compaction leaves of the first writes: each row's last. */
    public OrderHistory compacted(long count) {
        BitSet kept = lastWrites(count);
        return new OrderHistory(number -> kept.get(Math.toIntExact(number)) ? writes.apply(number) : null);
    }

    public Outcome after(long count) {
        BitSet kept = lastWrites(count);
        return new Outcome(kept.cardinality(), kept.stream().asLongStream().sum());
    }

    private BitSet lastWrites(long count) {
        BitSet rows = new BitSet();
        BitSet kept = new BitSet();
        LongStream.iterate(count - 1, number -> number >= 0, number -> number - 1)
                .mapToObj(writes)
                .forEach(write -> {
                    if (write != null && !rows.get(Math.toIntExact(write.row()))) {
                        rows.set(Math.toIntExact(write.row()));
                        kept.set(Math.toIntExact(write.number()));
                    }
                });
        return kept;
    }
}
