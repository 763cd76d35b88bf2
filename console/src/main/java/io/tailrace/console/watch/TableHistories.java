package io.tailrace.console.watch;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusFeed;
import io.tailrace.admin.status.StatusFeed.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Each table's rate and lags at the last few hundred readings (Bounded). */
public final class TableHistories {
    static final int POINTS = 450;

    /**
     * Series of one length, the oldest point first. Null stands for what was not known.
     *
     * @param times in epoch milliseconds
     * @param changesPerSecond change events, of which a write has one for each replica
     * @param lagMs the age of the row topic's watermark
     * @param sinkLagMs the same for each sink, by name
     */
    public record History(
            List<Long> times,
            List<@Nullable Float> changesPerSecond,
            List<@Nullable Float> lagMs,
            Map<String, List<@Nullable Float>> sinkLagMs) {}

    /** Rings, in step with {@link #times}. */
    private static final class Series {
        final float[] rate = unknown();
        final float[] lag = unknown();
        final Map<String, float[]> sinks = new TreeMap<>();
        long changes = Long.MAX_VALUE;
    }

    private final long[] times = new long[POINTS];
    private final Map<String, Series> tables = new HashMap<>();
    private long count;

    synchronized void add(Reading reading) {
        long elapsed = count == 0 ? 0 : reading.time() - times[slot(count - 1)];
        int slot = slot(count++);
        times[slot] = reading.time();
        tables.keySet().retainAll(reading.tables().keySet());
        for (Status.Table table : reading.status().tables()) {
            Series series = tables.computeIfAbsent(table.name(), unused -> new Series());
            StatusFeed.Facts facts = reading.tables().get(table.name());
            long changes = facts == null ? 0 : facts.changes();
            series.rate[slot] =
                    elapsed <= 0 || changes < series.changes ? Float.NaN : (changes - series.changes) * 1000f / elapsed;
            series.changes = changes;
            series.lag[slot] = lagOf(table.completeness());
            series.sinks.keySet().retainAll(table.sinks().keySet());
            table.sinks()
                    .forEach((sink, copy) ->
                            series.sinks.computeIfAbsent(sink, unused -> unknown())[slot] = lagOf(copy.completeness()));
        }
    }

    synchronized History of(String table) {
        Series series = tables.getOrDefault(table, new Series());
        Map<String, List<@Nullable Float>> sinks = new TreeMap<>();
        series.sinks.forEach((sink, ring) -> sinks.put(sink, inOrder(ring)));
        return new History(
                slots().mapToObj(slot -> times[slot]).toList(), inOrder(series.rate), inOrder(series.lag), sinks);
    }

    synchronized @Nullable Float latestRate(String table) {
        Series series = tables.get(table);
        return series == null ? null : known(series.rate[slot(count - 1)]);
    }

    private List<@Nullable Float> inOrder(float[] ring) {
        List<@Nullable Float> values = new ArrayList<>();
        slots().forEach(slot -> values.add(known(ring[slot])));
        return values;
    }

    private IntStream slots() {
        return LongStream.range(Math.max(0, count - POINTS), count).mapToInt(TableHistories::slot);
    }

    private static int slot(long number) {
        return (int) (number % POINTS);
    }

    private static @Nullable Float known(float value) {
        return Float.isNaN(value) ? null : Float.valueOf(value);
    }

    private static float lagOf(Status.Completeness completeness) {
        Long lag = completeness.watermarkLagMs();
        return lag == null ? Float.NaN : lag.floatValue();
    }

    private static float[] unknown() {
        float[] ring = new float[POINTS];
        Arrays.fill(ring, Float.NaN);
        return ring;
    }
}
