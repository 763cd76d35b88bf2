package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atMost;

import io.tailrace.bench.lake.EmbeddedSink;
import io.tailrace.bench.lake.Lake;
import io.tailrace.bench.lake.LakeReader;
import io.tailrace.bench.lake.OrderHistory;
import io.tailrace.bench.measure.Figures;
import io.tailrace.bench.measure.Waits;
import io.tailrace.bench.rig.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Scans a table that the sink, with its default settings, has long been updating, and a fresh copy of it. The copy has
 * the rows that the table ends with, and the sink writes it from a compacted topic.
 */
public final class IcebergScanSuite {
    private static final int SCALE = 10;
    private static final int UPDATES_PER_SECOND = 1000;
    private static final double BOUND = 1.5;

    /** The table's last versions, before and after compactions. They are scanned once the sink has stopped, and has left the cores to the reader. */
    private static final int SAMPLES = 20;

    private final Map<LakeReader, Double> worst = new EnumMap<>(LakeReader.class);
    private final Figures figures;
    private final Lake updated;
    private final Lake fresh;
    private final long rows;

    private IcebergScanSuite(Figures figures, Path folder, long rows) {
        this.figures = figures;
        this.updated = new Lake(folder.resolve("updated"));
        this.fresh = new Lake(folder.resolve("fresh"));
        this.rows = rows;
    }

    public static void measure(Rig.Options options, Figures figures) throws Exception {
        LakeReader.requireInstalled();
        Path folder = Files.createTempDirectory(options.dir(), "iceberg-scan-");
        IcebergScanSuite suite = new IcebergScanSuite(figures, folder, (long) SCALE * options.rows());
        suite.write(options.duration());
        suite.compare();
    }

    private void write(Duration duration) throws Exception {
        long writes = rows + UPDATES_PER_SECOND * duration.toSeconds();
        OrderHistory history = OrderHistory.insertsThenUpdates(rows);
        try (EmbeddedSink sink = new EmbeddedSink(updated, history, Map.of(), rows)) {
            sink.feed(UPDATES_PER_SECOND, writes);
            Instant end = Instant.now().plus(duration);
            try (EmbeddedSink copier = new EmbeddedSink(fresh, history.compacted(writes), Map.of(), writes)) {
                copier.awaitCommit();
            }
            Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis()));
            // A table that gets no updates would stay fast.
            if (!sink.hasCommitted(end.minus(Duration.ofMinutes(3)))) {
                throw new IllegalStateException("The sink is more than three minutes behind.");
            }
            sink.awaitCommit();
        }
        for (LakeReader reader : LakeReader.values()) {
            reader.require(updated, history.after(writes));
            reader.require(fresh, history.after(writes));
        }
    }

    private void compare() throws Exception {
        for (int version = Math.max(1, updated.version() - SAMPLES + 1); version <= updated.version(); version++) {
            if (updated.summaryOf(version).rows() == rows) {
                sample(version);
            }
        }
        worst.forEach(
                (reader, ratio) -> figures.add(reader.label + ", the worst of those ratios", ratio, atMost(BOUND)));
    }

    private void sample(int version) throws Exception {
        Lake.Summary summary = updated.summaryOf(version);
        figures.add("Data files", (double) summary.number("total-data-files"));
        figures.add("Delete files", (double) summary.number("total-delete-files"));
        figures.add("Deleted rows for each 100 live ones", 100.0 * summary.number("total-position-deletes") / rows);
        for (LakeReader reader : LakeReader.values()) {
            List<LakeReader.Scan> scans = reader.scan(updated, version, fresh);
            scans.forEach(scan -> Waits.require("rows from " + reader.label, rows, scan.rows()));
            double ratio = figures.add(
                            reader.label + ", seconds for the updated table",
                            scans.get(0).seconds())
                    / figures.add(
                            reader.label + ", seconds for the fresh copy",
                            scans.get(1).seconds());
            figures.add(
                    reader.label + ", the ratio of its CPU",
                    scans.get(0).cpuSeconds() / scans.get(1).cpuSeconds());
            figures.add(reader.label + ", the ratio of its times", ratio, atMost(BOUND));
            worst.merge(reader, ratio, Math::max);
        }
    }
}
