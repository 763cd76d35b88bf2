package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atLeast;

import io.tailrace.bench.lake.Lake;
import io.tailrace.bench.lake.LakeReader;
import io.tailrace.bench.lake.LakeSinks;
import io.tailrace.bench.lake.OrderHistory;
import io.tailrace.bench.lake.OrderTopic;
import io.tailrace.bench.measure.Cost;
import io.tailrace.bench.measure.Figures;
import io.tailrace.bench.measure.Waits;
import io.tailrace.bench.rig.Rig;
import io.tailrace.bench.rig.SinkWorker;
import io.tailrace.support.process.Folders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Our Iceberg sink and Iceberg's own write the same row topic, in the same worker. A first run, which is not counted, warms both. */
public record IcebergSuite(Rig rig, SinkWorker worker) {
    /** A run must span several commits, so it has ten times the usual writes, and the commits come often. */
    private static final int SCALE = 10;

    private static final Duration COMMITS = Duration.ofSeconds(2);

    @FunctionalInterface
    private interface Sink {
        Map<String, String> settings(Rig rig, Lake lake, Duration commits) throws Exception;
    }

    public static void compare(Rig rig, Figures counted) throws Exception {
        LakeReader.requireInstalled();
        long events = (long) SCALE * rig.rows();
        OrderTopic inserts = OrderTopic.write(rig, OrderHistory.insertsThenUpdates(events), events);
        OrderTopic mix = OrderTopic.write(rig, OrderHistory.halfUpdates(), events);
        try (SinkWorker worker = SinkWorker.start(rig)) {
            IcebergSuite sinks = new IcebergSuite(rig, worker);
            for (Figures figures : SinkSuite.runs(rig, counted)) {
                double ours = sinks.write(figures, "Tailrace inserting", LakeSinks::ours, inserts);
                double peer = sinks.write(figures, "Iceberg's sink appending", LakeSinks::apache, inserts);
                double mixed = sinks.write(figures, "Tailrace with 50% updates", LakeSinks::ours, mix);
                figures.add("Tailrace's rate of inserts over that of Iceberg's sink", ours / peer, atLeast(1));
                figures.add("Tailrace's rate with 50% updates over that of Iceberg's sink", mixed / peer, atLeast(0.5));
            }
        }
    }

    /** Fills a new table, and returns events a second. */
    private double write(Figures figures, String who, Sink sink, OrderTopic topic) throws Exception {
        Lake lake = new Lake(rig.newFolder("lake"));
        String name = rig.newName("sink");
        long start = System.nanoTime();
        worker.add(name, topic.name(), sink.settings(rig, lake, COMMITS));
        Cost cost = await(name, lake, topic);
        figures.add(who + ", seconds from its start to its last commit", Waits.secondsSince(start));
        worker.remove(name);
        LakeReader.DUCKDB.require(lake, topic.outcome());
        figures.add(who + ", MB in the table", lake.current().number("total-files-size") / 1e6);
        Folders.delete(lake.folder());
        figures.add(who + ", worker's CPU-s per 100,000", cost.cpuPer100k());
        return figures.add(who + ", events/s", cost.perSecond());
    }

    /**
     * Waits until the table has every row. The cost is that between its first commit and the last one before the topic
     * ran out. The sink is busy all that time, so the wait for a commit is no part of it.
     */
    private Cost await(String name, Lake lake, OrderTopic topic) throws Exception {
        long rows = topic.outcome().rows();
        Waits.until("the first commit of " + name, () -> lake.current().rows() > 0);
        long first = lake.current().rows();
        Cost.Meter meter = new Cost.Meter(List.of(worker.program()));
        NavigableMap<Long, Cost> steps = new TreeMap<>();
        Waits.until("the last commit of " + name, () -> {
            long now = lake.current().rows();
            if (now > first && now < rows) {
                // Updates are spread evenly among the inserts.
                steps.computeIfAbsent(now, unused -> meter.stop((now - first) * topic.events() / rows));
            }
            return now >= rows && worker.hasRead(name, topic.name());
        });
        if (steps.isEmpty()) {
            throw new IllegalStateException("The sink was done within two commits. Give more --rows.");
        }
        return steps.lastEntry().getValue();
    }
}
