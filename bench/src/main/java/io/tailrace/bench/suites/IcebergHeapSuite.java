package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atMost;

import io.tailrace.bench.lake.EmbeddedSink;
import io.tailrace.bench.lake.Lake;
import io.tailrace.bench.lake.LakeReader;
import io.tailrace.bench.lake.OrderHistory;
import io.tailrace.bench.measure.Figures;
import io.tailrace.bench.measure.Usage;
import io.tailrace.bench.measure.Waits;
import io.tailrace.bench.rig.Rig;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.process.Folders;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.DoubleAccumulator;

/** The sink's live heap under the same updates, with a table of a million rows and with one of ten million. This JVM holds little else. */
public final class IcebergHeapSuite {
    private static final long SMALL = 1_000_000;
    private static final long LARGE = 10 * SMALL;
    private static final int UPDATES_PER_SECOND = 10_000;
    private static final Duration UPDATING = Duration.ofSeconds(40);
    /** Enough to fill every buffer at once, whatever the size of the table. */
    private static final long BACKLOG = 3_000_000;

    private static final Duration SAMPLING = Duration.ofMillis(500);
    private static final Map<String, String> SETTINGS = Map.of("commit.interval.ms", "10000");

    /** In megabytes. */
    private record Heap(double most, double resting) {}

    private IcebergHeapSuite() {}

    public static void measure(Rig.Options options, Figures figures) throws Exception {
        LakeReader.requireInstalled();
        Heap small = heap(options, figures, SMALL);
        Heap large = heap(options, figures, LARGE);
        figures.add("Ten million rows over one million, at most", large.most() / small.most(), atMost(1));
        figures.add("Ten million rows over one million, at rest", large.resting() / small.resting());
    }

    private static Heap heap(Rig.Options options, Figures figures, long rows) throws Exception {
        Lake lake = new Lake(Files.createTempDirectory(options.dir(), "iceberg-heap-"));
        OrderHistory history = OrderHistory.insertsThenUpdates(rows);
        long writes = rows + UPDATES_PER_SECOND * UPDATING.toSeconds();
        String table = "%,d rows, ".formatted(rows);
        Heap heap;
        try (EmbeddedSink sink = new EmbeddedSink(lake, history, SETTINGS, rows)) {
            double filling = figures.add(table + "most live MB while filling", mostUntil(sink, Instant.now()));
            sink.feed(UPDATES_PER_SECOND, writes);
            double updating = figures.add(
                    table + "most live MB while updating",
                    mostUntil(sink, Instant.now().plus(UPDATING)));
            sink.awaitCommit();
            double resting = figures.add(table + "live MB at rest", least());
            sink.add(BACKLOG);
            double catchingUp =
                    figures.add(table + "most live MB with a backlog of updates", mostUntil(sink, Instant.now()));
            sink.awaitCommit();
            heap = new Heap(Math.max(filling, Math.max(updating, catchingUp)), resting);
        }
        Usage self = ProcessHandle.current()::pid;
        figures.add(table + "the process's peak RSS in MB", self.peakMegabytes());
        LakeReader.DUCKDB.require(lake, history.after(writes + BACKLOG));
        Folders.delete(lake.folder());
        return heap;
    }

    /** Samples until the table has all the writes up to that time. */
    private static double mostUntil(EmbeddedSink sink, Instant time) throws Exception {
        DoubleAccumulator most = new DoubleAccumulator(Math::max, 0);
        Waits.until("the sink to commit", Duration.ofMinutes(20), () -> {
            Thread.sleep(SAMPLING.toMillis());
            most.accumulate(liveMegabytes());
            return sink.hasCommitted(time);
        });
        return most.get();
    }

    /** The sink rests between its compactions. */
    private static double least() throws InterruptedException {
        double least = Double.MAX_VALUE;
        for (Deadline end = Deadline.after(UPDATING); !end.hasPassed(); Thread.sleep(SAMPLING.toMillis())) {
            least = Math.min(least, liveMegabytes());
        }
        return least;
    }

    /** What a full collection leaves. */
    private static double liveMegabytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                        .filter(pool -> pool.getType() == MemoryType.HEAP)
                        .map(MemoryPoolMXBean::getCollectionUsage)
                        .mapToLong(usage -> usage.getUsed())
                        .sum()
                / 1e6;
    }
}
