package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.random.RandomTable;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Writes until it is closed: random statements on two replicas and on one, and a ledger whose every row is new. */
final class SteadyWrites implements AutoCloseable {
    private static final int COUNTER_TABLE = 7;

    private final String ledger;
    private final List<RandomTable> tables;
    private final Deque<String> round = new ArrayDeque<>();
    private final AtomicInteger entries = new AtomicInteger();
    private final ScheduledExecutorService pace = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> writes;
    private int rounds;

    /** No other agent can cover for the one that loses a change of the keyspace {@code single}. */
    SteadyWrites(String replicated, String single) {
        ledger = single + ".ledger";
        tables = List.of(
                new RandomTable(replicated, 0, 1),
                new RandomTable(replicated, COUNTER_TABLE, 1),
                new RandomTable(single, 4, 1));
        tables.stream()
                .flatMap(table -> table.schema().stream())
                .forEach(cql -> Stack.source().changeSchema(cql.replace("cdc = false", "cdc = true")));
        TopicRig.create(ledger, 0);
        writes = pace.scheduleWithFixedDelay(this::write, 0, 100, TimeUnit.MILLISECONDS);
    }

    private void write() {
        if (round.isEmpty()) {
            RandomTable table = tables.get(rounds % tables.size());
            boolean counts = table.name().endsWith(".t" + COUNTER_TABLE);
            // With no end in sight, no table is truncated. What a counter is after its delete is not defined.
            table.round(rounds++ / tables.size(), Integer.MAX_VALUE, 25).stream()
                    .filter(cql -> !(counts && cql.startsWith("DELETE")))
                    .forEach(round::add);
        }
        Stack.execute(round.remove());
        Stack.execute("INSERT INTO " + ledger + " (p, v) VALUES (" + entries.get() + ", 'entry')");
        entries.incrementAndGet();
    }

    String ledger() {
        return ledger;
    }

    int entries() {
        return entries.get();
    }

    List<String> tables() {
        return Stream.concat(Stream.of(ledger), tables.stream().map(RandomTable::name))
                .toList();
    }

    /** Until Postgres has the ledger's every row, up to some that are yet to be written. */
    void awaitFlow(String when) {
        int due = entries.get() + 10;
        TopicRig.SOON
                .alias(when)
                .ignoreExceptionsInstanceOf(SQLException.class)
                .failFast("a write has failed", writes::isDone)
                .untilAsserted(() -> assertThat(Stack.query("SELECT count(*) FROM " + ledger + " WHERE p < " + due))
                        .containsExactly(Integer.toString(due)));
    }

    /** Returns when the last write has been acknowledged. */
    @Override
    public void close() {
        pace.shutdown();
        TopicRig.SOON.until(pace::isTerminated);
    }
}
