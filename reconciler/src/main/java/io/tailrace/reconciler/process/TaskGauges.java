package io.tailrace.reconciler.process;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.Ring;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.support.metrics.Scrape;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;

/** How far each table's time and watermark are behind, who holds it back, and the rows that sinks lack; over a process's tasks. */
public final class TaskGauges {
    private record TableReading(
            long shownAt, long watermark, TableTimeTracker.Wait waitsFor, long waiting, long withheld) {}

    /** @param nodes how far each running node has come */
    private record Reading(Map<TableName, TableReading> tables, Map<UUID, Long> nodes) {}

    private final InstantSource clock;
    private final long startedAt;
    private final Map<Integer, Reading> tasks = new HashMap<>();
    private final Map<UUID, Long> lastCaughtUp = new HashMap<>();

    public TaskGauges(InstantSource clock) {
        this.clock = clock;
        this.startedAt = clock.millis();
    }

    /**
     * Called on the task's thread.
     *
     * @param ring empty in any task but the first
     */
    public void read(
            TaskState task,
            Map<TableName, TableTimeTracker.Wait> waits,
            ToLongFunction<TableName> watermarks,
            Ring ring) {
        Reading reading = new Reading(new HashMap<>(), new HashMap<>());
        waits.forEach((name, wait) -> {
            long waiting = unsent(task, name, EmitState.Status.WAITING);
            long withheld = unsent(task, name, EmitState.Status.WITHHELD);
            reading.tables.put(
                    name,
                    new TableReading(
                            task.times().shownAt(name), watermarks.applyAsLong(name), wait, waiting, withheld));
        });

        ring.running().forEach(node -> reading.nodes.put(node, ring.caughtUpTo(node)));
        take(task.partition(), reading);
    }

    private static long unsent(TaskState task, TableName name, EmitState.Status status) {
        return task.tables().generations(name).stream()
                .mapToLong(table -> task.unsent().count(table, status))
                .sum();
    }

    private synchronized void take(int partition, Reading reading) {
        tasks.put(partition, reading);
        reading.nodes().forEach((node, millis) -> lastCaughtUp.merge(node, millis, Math::max));
        lastCaughtUp.keySet().removeIf(node -> tasks.values().stream().noneMatch(task -> task.nodes.containsKey(node)));
    }

    synchronized void closed(int partition) {
        tasks.remove(partition);
    }

    public synchronized void writeTo(Scrape scrape) {
        Map<TableName, TableReading> tables = new HashMap<>();
        for (Reading task : tasks.values()) {
            task.tables.forEach((name, reading) -> tables.merge(name, reading, TaskGauges::both));
        }
        Scrape.Family lag = scrape.gauge(
                "tailrace_reconciler_table_time_lag_seconds",
                "How far the time by which a table's rows expire is behind, and what it waits for.");
        tables.forEach((name, table) -> addLag(lag, name, table, table.shownAt));
        Scrape.Family watermarks = scrape.gauge(
                "tailrace_reconciler_watermark_lag_seconds",
                "Now minus the watermark of a table's row topic, and what its time waits for.");
        tables.forEach((name, table) -> addLag(watermarks, name, table, table.watermark));
        Scrape.Family nodes = scrape.gauge(
                "tailrace_reconciler_node_time_lag_seconds",
                "How far each node that is not down holds back the time of all tables.");
        lastCaughtUp.forEach((node, millis) -> nodes.add(age(millis), "node", node.toString()));
        Scrape.Family waiting = scrape.gauge(
                "tailrace_reconciler_rows_waiting",
                "Rows whose events Kafka or the registry refuses. They are tried again.");
        tables.forEach((name, table) -> add(waiting, name, table.waiting));
        Scrape.Family withheld = scrape.gauge(
                "tailrace_reconciler_rows_withheld", "Rows that no event can hold, and that sinks therefore lack.");
        tables.forEach((name, table) -> add(withheld, name, table.withheld));
    }

    private void addLag(Scrape.Family family, TableName name, TableReading table, long millis) {
        String waitsFor = table.waitsFor.name().toLowerCase(Locale.ROOT);
        family.add(age(millis), "keyspace", name.keyspace(), "table", name.table(), "waits_for", waitsFor);
    }

    private static void add(Scrape.Family family, TableName table, long rows) {
        family.add((double) rows, "keyspace", table.keyspace(), "table", table.table());
    }

    private static TableReading both(TableReading one, TableReading other) {
        return new TableReading(
                Math.min(one.shownAt(), other.shownAt()),
                Math.min(one.watermark(), other.watermark()),
                Collections.max(List.of(one.waitsFor(), other.waitsFor())),
                one.waiting() + other.waiting(),
                one.withheld() + other.withheld());
    }

    /** A time that is not known counts from the start of the process. */
    private double age(long millis) {
        return Math.max(0, clock.millis() - (millis <= 1 ? startedAt : millis)) / 1000.0;
    }
}
