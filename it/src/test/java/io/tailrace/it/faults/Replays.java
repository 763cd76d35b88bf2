package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Nodetool;
import io.tailrace.it.Stack;
import io.tailrace.it.TopicReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A node is killed, and gets the writes that it missed long after their time, which its agent then publishes. */
final class Replays {
    private static final String TABLE = Workload.REPLICATED + ".missed";

    private final Processes processes;
    private final Workload workload;
    private final AtomicInteger lastKey = new AtomicInteger();

    Replays(Processes processes, Workload workload) {
        this.processes = processes;
        this.workload = workload;
        Stack.source().changeSchema("CREATE TABLE " + TABLE + " (p int PRIMARY KEY) WITH cdc = true");
    }

    Fault hints(int node) {
        return Fault.on("cassandra-" + node, () -> {
            int key = missWrites(node);
            processes.start("cassandra-" + node);
            return awaitReplay(node, key);
        });
    }

    Fault repair(int node) {
        return Fault.on("cassandra-" + node, () -> {
            int key;
            others(node).forEach(other -> new Nodetool(other).setHints(false));
            try {
                key = missWrites(node);
            } finally {
                others(node).forEach(other -> new Nodetool(other).setHints(true));
            }
            processes.start("cassandra-" + node);
            Log log = Log.fromNow("cassandra-" + node);
            new Nodetool(node).startRepair(Workload.REPLICATED);
            log.await("Repair command #\\d+ finished");
            return awaitReplay(node, key);
        });
    }

    /** Until the others take the node for down, they queue its writes and make no hints. So it tells them. */
    private int missWrites(int node) {
        List<Log> logs = others(node)
                .mapToObj(other -> Log.fromNow("cassandra-" + other))
                .toList();
        new Nodetool(node).stopGossip();
        logs.forEach(log -> log.await("127.0.0." + node + ":\\d+ is now DOWN"));
        processes.kill("cassandra-" + node);
        int key = lastKey.incrementAndGet();
        workload.insist(SimpleStatement.newInstance("INSERT INTO " + TABLE + " (p) VALUES (" + key + ")"));
        return key;
    }

    private static String awaitReplay(int node, int key) {
        String wanted = Stack.node(node).getHostId() + " " + key + " false";
        List<String> published = new ArrayList<>();
        try (TopicReader changes = TopicReader.changes(TABLE)) {
            Patience.until("agent-" + node + " to publish a write that its node missed", () -> {
                changes.drain(event -> published.add(event.text("source.node") + " " + event.text("after.p.value") + " "
                        + event.text("source.snapshot")));
                return published.contains(wanted);
            });
        }
        return "its agent published a write that was made while it was dead";
    }

    private static IntStream others(int node) {
        return IntStream.rangeClosed(1, Stack.NODES).filter(other -> other != node);
    }
}
