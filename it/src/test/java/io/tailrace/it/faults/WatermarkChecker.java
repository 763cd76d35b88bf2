package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Stack;
import io.tailrace.pipeline.control.ControlLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds the sinks to their watermarks. It inserts rows at consistency ONE and notes when each was acknowledged. At random moments
 * it reads a sink's watermark, and then looks there for every earlier row.
 *
 * <p>A watermark covers only what a running node holds. So a row is excused if Cassandra itself lacks it in the end, or if a node
 * that was then taken away may have been its only holder: it was acknowledged after that node's agent had last caught up.
 */
final class WatermarkChecker implements AutoCloseable {
    /** With one replica, no other agent covers for one that is frozen. */
    static final List<String> TABLES = List.of(Workload.REPLICATED + ".witness", Workload.SINGLE + ".witness");

    private static final long WRITE_PAUSE_MILLIS = 200;

    /** Gossip takes a moment to find a node that is back. */
    private static final long RETURN_MILLIS = 5000;

    private record Miss(String sink, String table, int key, long acknowledgedAt, long watermark) {}

    private record Span(long from, long until) {}

    private final Processes processes;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(6);
    private final Map<String, Map<Integer, Long>> acknowledged = new ConcurrentHashMap<>();
    private final Map<String, Miss> misses = new ConcurrentHashMap<>();
    private final Map<String, Long> latest = new ConcurrentHashMap<>();
    private final List<String> setbacks = new CopyOnWriteArrayList<>();
    private final Map<String, Span> excuses = new ConcurrentHashMap<>();
    private final Map<Integer, Long> caughtUpTo = new HashMap<>();

    private final ControlLog control = ControlLog.read(Resyncs.settings());
    private final AtomicInteger keys = new AtomicInteger();
    private final AtomicLong readings = new AtomicLong();
    private final AtomicLong lookups = new AtomicLong();
    private int excused;

    @SuppressWarnings("FutureReturnValueIgnored") // A checker that has stopped fails awaitEverySink.
    WatermarkChecker(Processes processes, long seed) {
        this.processes = processes;
        for (String table : TABLES) {
            Stack.source().changeSchema("CREATE TABLE " + table + " (p int PRIMARY KEY) WITH cdc = true");
            acknowledged.put(table, new ConcurrentHashMap<>());
        }

        threads.scheduleWithFixedDelay(() -> TABLES.forEach(this::write), 0, WRITE_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        threads.scheduleWithFixedDelay(this::watchNodes, 0, 200, TimeUnit.MILLISECONDS);
        for (WatermarkPlace sink : WatermarkPlace.ofSandbox()) {
            Random random = new Random(seed + sink.name().hashCode());
            threads.execute(() -> checkAtRandom(sink, random));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A write that fails promises nothing.
    private void write(String table) {
        int key = keys.incrementAndGet();
        int node = 1 + key % Stack.NODES;
        var insert = SimpleStatement.newInstance("INSERT INTO " + table + " (p) VALUES (" + key + ")")
                .setConsistencyLevel(ConsistencyLevel.ONE)
                .setNode(Stack.node(processes.isAway("cassandra-" + node) ? 1 + node % Stack.NODES : node));
        Stack.source()
                .session()
                .executeAsync(insert)
                .thenRun(() -> acknowledged.get(table).put(key, System.currentTimeMillis()));
    }

    private void watchNodes() {
        control.poll(Duration.ZERO);
        IntStream.rangeClosed(1, Stack.NODES).forEach(node -> {
            String name = "cassandra-" + node;
            if (processes.isAway(name)) {
                Span span = new Span(caughtUpTo.getOrDefault(node, 0L), System.currentTimeMillis() + RETURN_MILLIS);
                excuses.put(name + " " + processes.absences(List.of(name)), span);
            } else {
                // A node that has joined anew has another host id.
                Optional.ofNullable(control.heartbeats().get(Stack.node(node).getHostId()))
                        .ifPresent(beat -> caughtUpTo.merge(node, beat.caughtUpTo(), Math::max));
            }
        });
    }

    private void checkAtRandom(WatermarkPlace sink, Random random) {
        Map<String, Integer> absences = new HashMap<>();
        while (!threads.isShutdown()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(1200)));
            String table = TABLES.get(random.nextInt(TABLES.size()));
            try {
                int count = processes.absences(List.of(sink.process()));
                boolean isAway = processes.isAway(sink.process());
                check(sink, table, !Objects.equals(absences.put(table, isAway ? -1 : count), count));
            } catch (Exception unavailable) {
                absences.remove(table);
            }
        }
    }

    /** @param wasAway a target that was restored or killed goes back with its rows */
    private void check(WatermarkPlace sink, String table, boolean wasAway) throws Exception {
        long watermark = sink.watermark(table);
        Long before = latest.put(sink + " " + table, watermark);
        if (!wasAway && before != null && watermark != 0 && watermark < before) {
            setbacks.add(sink + " " + table + " from " + Instant.ofEpochMilli(before) + " to "
                    + Instant.ofEpochMilli(watermark));
        }
        List<Integer> due = acknowledged.get(table).entrySet().stream()
                .filter(write -> write.getValue() < watermark)
                .map(Map.Entry::getKey)
                .toList();
        if (due.isEmpty()) {
            return;
        }
        Set<Integer> held = sink.keys(table, due);
        // Rows that were wiped after the watermark was read have taken it with them.
        if (sink.watermark(table) >= watermark) {
            readings.incrementAndGet();
            lookups.addAndGet(due.size());
            due.stream()
                    .filter(key -> !held.contains(key))
                    .forEach(key -> misses.putIfAbsent(
                            sink + " " + key,
                            new Miss(
                                    sink.name(),
                                    table,
                                    key,
                                    acknowledged.get(table).get(key),
                                    watermark)));
        }
    }

    /** Returns when each sink has been checked against a watermark after this moment. */
    void awaitEverySink() {
        long now = System.currentTimeMillis();
        for (WatermarkPlace sink : WatermarkPlace.ofSandbox()) {
            TABLES.forEach(table -> Patience.until(
                    "a watermark of " + table + " in " + sink,
                    () -> latest.getOrDefault(sink + " " + table, 0L) > now));
        }
    }

    /** Every node must run. */
    List<String> lies() {
        Set<Integer> inSource = new HashSet<>();
        TABLES.forEach(table ->
                Stack.source().session().execute("SELECT p FROM " + table).forEach(row -> inSource.add(row.getInt(0))));
        List<String> lies = misses.values().stream()
                .filter(miss -> inSource.contains(miss.key())
                        && excuses.values().stream()
                                .noneMatch(span ->
                                        miss.acknowledgedAt() >= span.from() && miss.acknowledgedAt() <= span.until()))
                .sorted(Comparator.comparingLong(Miss::acknowledgedAt))
                .map(miss -> miss.sink() + " lacked " + miss.table() + " p=" + miss.key() + ", acknowledged at "
                        + Instant.ofEpochMilli(miss.acknowledgedAt()) + ", under the watermark "
                        + Instant.ofEpochMilli(miss.watermark()))
                .toList();
        excused = misses.size() - lies.size();
        return Stream.concat(lies.stream(), setbacks.stream().map(setback -> "went back: " + setback))
                .toList();
    }

    String summary() {
        return "%,d readings, under which %,d rows were looked up; none was missing but %,d that no running node held"
                .formatted(readings.get(), lookups.get(), excused);
    }

    @Override
    public void close() {
        threads.shutdown();
        Patience.until("the checker to stop", threads::isTerminated);
        control.close();
    }
}
