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
import java.util.stream.Collectors;

/** How far each table's time is behind, who holds it back, and the rows that sinks lack; over a process's tasks. */
public final class TaskGauges {
    private record TableReading(long shownAt, TableTimeTracker.Wait waitsFor, long waiting, long unfit) {}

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

    /** Called on the task's thread. */
    public void read(int partition, TaskState task, Map<TableName, TableTimeTracker.Wait> waits) {
        Map<TableName, TableReading> tables = new HashMap<>();
        waits.forEach((name, wait) -> tables.put(
                name,
                new TableReading(
                        task.progress().shownAt(name),
                        wait,
                        held(task, name, EmitState.Hold.WAITING),
                        held(task, name, EmitState.Hold.UNFIT))));
        Ring ring = task.clocks().ring();
        take(
                partition,
                new Reading(tables, ring.running().stream().collect(Collectors.toMap(node -> node, ring::caughtUpTo))));
    }

    private static long held(TaskState task, TableName name, EmitState.Hold hold) {
        return task.tables().generations(name).stream()
                .mapToLong(table -> task.held().count(table, hold))
                .sum();
    }

    private synchronized void take(int partition, Reading reading) {
        tasks.put(partition, reading);
        reading.nodes().forEach((node, millis) -> lastCaughtUp.merge(node, millis, Math::max));
        lastCaughtUp
                .keySet()
                .removeIf(node ->
                        tasks.values().stream().noneMatch(task -> task.nodes().containsKey(node)));
    }

    public synchronized void closed(int partition) {
        tasks.remove(partition);
    }

    public synchronized void writeTo(Scrape scrape) {
        Map<TableName, TableReading> tables = new HashMap<>();
        tasks.values()
                .forEach(task ->
                        task.tables().forEach((name, reading) -> tables.merge(name, reading, TaskGauges::both)));
        Scrape.Family lag = scrape.gauge(
                "tailrace_reconciler_table_time_lag_seconds",
                "How far the time by which a table's rows expire is behind, and what it waits for.");
        tables.forEach((name, table) -> lag.add(
                age(table.shownAt()),
                "keyspace",
                name.keyspace(),
                "table",
                name.table(),
                "waits_for",
                table.waitsFor().name().toLowerCase(Locale.ROOT)));
        Scrape.Family nodes = scrape.gauge(
                "tailrace_reconciler_node_time_lag_seconds",
                "How far each node that is not down holds back the time of all tables.");
        lastCaughtUp.forEach((node, millis) -> nodes.add(age(millis), "node", node.toString()));
        Scrape.Family waiting = scrape.gauge(
                "tailrace_reconciler_rows_waiting",
                "Rows whose events Kafka or the registry refuses. They are tried again.");
        tables.forEach((name, table) ->
                waiting.add((double) table.waiting(), "keyspace", name.keyspace(), "table", name.table()));
        Scrape.Family unfit = scrape.gauge(
                "tailrace_reconciler_rows_withheld", "Rows that no event can hold, and that sinks therefore lack.");
        tables.forEach(
                (name, table) -> unfit.add((double) table.unfit(), "keyspace", name.keyspace(), "table", name.table()));
    }

    private static TableReading both(TableReading one, TableReading other) {
        return new TableReading(
                Math.min(one.shownAt(), other.shownAt()),
                Collections.max(List.of(one.waitsFor(), other.waitsFor())),
                one.waiting() + other.waiting(),
                one.unfit() + other.unfit());
    }

    /** A time that is not known counts from the start of the process. */
    private double age(long millis) {
        return Math.max(0, clock.millis() - (millis <= 1 ? startedAt : millis)) / 1000.0;
    }
}
