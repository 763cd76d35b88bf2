package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Imports;
import io.tailrace.it.PowerFailure;
import io.tailrace.it.Stack;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A node's data changes in a way that its commit log does not show: it gains rows, or loses writes that were published. */
final class Bypasses {
    /** Enough for some to fall on every node. */
    private static final int ROWS = 30;

    /** Longer than the nodes' commitlog_sync_period. */
    private static final int SYNCED_AFTER_SECONDS = 12;

    private final Processes processes;
    private final Workload workload;
    private final AtomicInteger imports = new AtomicInteger();

    Bypasses(Processes processes, Workload workload) {
        this.processes = processes;
        this.workload = workload;
        Stack.source().changeSchema("CREATE TABLE " + Workload.SINGLE + ".staged (p int PRIMARY KEY, v int)");
        Stack.source()
                .changeSchema(
                        "CREATE TABLE " + Workload.SINGLE + ".imported (p int PRIMARY KEY, v int) WITH cdc = true");
    }

    /** The keyspace has one replica, so no read repair can carry the rows through another node's log. */
    Fault importRows(int node) {
        return Fault.on("cassandra-" + node, () -> {
            int round = imports.incrementAndGet();
            String keys = IntStream.range(round, round + ROWS)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(", "));
            workload.insist(SimpleStatement.newInstance(
                    "UPDATE " + Workload.SINGLE + ".staged SET v = " + round + " WHERE p IN (" + keys + ")"));
            Log log = Log.fromNow("agent-" + node);
            new Imports(node, Workload.SINGLE).importRows("staged", "imported");
            // A resync that another fault has left pending takes the import in, and needs no second one.
            log.await("imported is resynced, since|snapshot of " + Workload.SINGLE + ".imported is done");
            return "its agent resynced the table";
        });
    }

    Fault powerFailure(int number) {
        String node = "cassandra-" + number;
        String agent = "agent-" + number;
        Fault.Strike strike = () -> {
            // What earlier faults wrote must stay, since the audit counts on it.
            workload.await(SYNCED_AFTER_SECONDS * Workload.PER_SECOND);
            processes.pause(node);
            processes.kill(agent);
            processes.kill(node);
            new PowerFailure(number).loseUnsynced();
            processes.start(node);
            processes.start(agent);
            return "it lost what it had not synced";
        };
        return Fault.on(node, strike, agent);
    }
}
