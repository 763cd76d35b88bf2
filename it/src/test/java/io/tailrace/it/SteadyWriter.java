package io.tailrace.it;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Updates and deletes rows of a table {@code (p int PRIMARY KEY, v int)} at consistency ONE. SELECT shows whatever a write that failed did. */
final class SteadyWriter implements AutoCloseable {
    /** So many that a change which is lost is seldom overwritten. */
    private static final int ROWS = 5000;

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger answered = new AtomicInteger();
    private final Random random = new Random(1);
    private final String table;

    @SuppressWarnings("FutureReturnValueIgnored") // Writes that have stopped fail awaitFlow.
    SteadyWriter(CqlSession session, String table) {
        this.table = table;
        thread.scheduleWithFixedDelay(
                () -> session.executeAsync(
                                next().setConsistencyLevel(ConsistencyLevel.ONE).setTimeout(Duration.ofSeconds(10)))
                        .whenComplete((done, failure) -> answered.incrementAndGet()),
                0,
                25,
                TimeUnit.MILLISECONDS);
    }

    private SimpleStatement next() {
        int number = sent.incrementAndGet();
        String row = " WHERE p = " + random.nextInt(ROWS);
        return SimpleStatement.newInstance(
                number % 5 == 0 ? "DELETE FROM " + table + row : "UPDATE " + table + " SET v = " + number + row);
    }

    /** Until Postgres has a write that is yet to be made. */
    void awaitFlow() {
        String later = "SELECT v FROM " + table + " WHERE v > " + sent.get();
        TopicRig.SOON.ignoreExceptions().until(() -> !Stack.query(later).isEmpty());
    }

    @Override
    public void close() {
        thread.shutdown();
        TopicRig.SOON.until(() -> thread.isTerminated() && answered.get() == sent.get());
    }
}
