package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.tailrace.it.Stack;
import io.tailrace.it.random.RandomTable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Constant random writes. One that fails is not repeated: SELECT shows whatever it did. Other replicas would cover for
 * an agent that loses a change, so some tables have one replica only.
 */
final class Workload implements AutoCloseable {
    static final String REPLICATED = "faults";
    static final String SINGLE = "faults_single";
    /** Only ever gets new rows. The steady ones have partitions from 0 up, and large batches those below. */
    static final String LEDGER = SINGLE + ".ledger";

    static final int PER_SECOND = 25;

    private static final int COUNTER_TABLE = 7;
    private static final int PER_ROUND = 25;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final CqlSession session = Stack.source().session();
    private final ScheduledExecutorService pace = Executors.newSingleThreadScheduledExecutor();
    private final Processes processes;
    private final List<RandomTable> tables;
    private final AtomicInteger turn = new AtomicInteger();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private List<String> round = List.of();
    private int rounds;
    private int place;

    Workload(Processes processes, long seed) {
        this.processes = processes;
        tables = List.of(
                new RandomTable(REPLICATED, 0, seed),
                new RandomTable(REPLICATED, 1, seed),
                new RandomTable(REPLICATED, COUNTER_TABLE, seed),
                new RandomTable(SINGLE, 2, seed),
                new RandomTable(SINGLE, 3, seed));
        Stack.createKeyspace(REPLICATED, Stack.NODES);
        Stack.createKeyspace(SINGLE, 1);
        Stream.concat(
                        tables.stream().flatMap(table -> table.schema().stream()),
                        Stream.of("CREATE TABLE " + LEDGER + " (p int, c int, PRIMARY KEY (p, c)) WITH cdc = true"))
                .forEach(cql -> Stack.source().changeSchema(cql.replace("cdc = false", "cdc = true")));
    }

    static boolean isOurs(String keyspace) {
        return keyspace.equals(REPLICATED) || keyspace.equals(SINGLE);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Writes that have stopped fail whatever waits for them.
    void start() {
        pace.scheduleWithFixedDelay(this::send, 0, 1000 / PER_SECOND, TimeUnit.MILLISECONDS);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The counts hold the result.
    private void send() {
        int number = sent.getAndIncrement();
        String cql = number % 4 == 0 ? "INSERT INTO " + LEDGER + " (p, c) VALUES (" + number + ", 0)" : nextRandom();
        session.executeAsync(atQuorum(SimpleStatement.newInstance(cql)))
                .whenComplete((done, failure) -> (failure == null ? acknowledged : failed).incrementAndGet());
    }

    private String nextRandom() {
        if (place == round.size()) {
            RandomTable table = tables.get(rounds % tables.size());
            boolean counts = table.name().endsWith(".t" + COUNTER_TABLE);
            // With no end in sight, no table is altered or truncated. An increment that is late must not meet a delete.
            round = table.round(rounds++ / tables.size(), Integer.MAX_VALUE, PER_ROUND).stream()
                    .filter(cql -> !(counts && cql.startsWith("DELETE")))
                    .toList();
            place = 0;
        }
        return round.get(place++);
    }

    /** Repeats a statement until it is acknowledged. */
    void insist(Statement<?> statement) {
        Patience.get("a write", () -> session.execute(atQuorum(statement)));
    }

    private Statement<?> atQuorum(Statement<?> statement) {
        int node = 1 + turn.getAndIncrement() % Stack.NODES;
        return statement
                .setConsistencyLevel(ConsistencyLevel.QUORUM)
                .setTimeout(TIMEOUT)
                .setNode(Stack.node(processes.isAway("cassandra-" + node) ? 1 + node % Stack.NODES : node));
    }

    /** Returns when Cassandra has acknowledged this many more. */
    void await(int statements) {
        int due = acknowledged.get() + statements;
        Patience.until(statements + " more writes", () -> acknowledged.get() >= due);
    }

    int acknowledged() {
        return acknowledged.get();
    }

    int failed() {
        return failed.get();
    }

    /** Returns when every statement has had its answer. */
    @Override
    public void close() {
        pace.shutdown();
        Patience.until("the last writes", () -> pace.isTerminated() && acknowledged() + failed() == sent.get());
    }
}
