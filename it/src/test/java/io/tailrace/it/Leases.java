package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A table of rows whose short TTL keeps being renewed, and of rows that are written once. Each has one replica. */
final class Leases implements AutoCloseable {
    static final int TTL_SECONDS = 10;
    private static final int RENEWED = 20;

    private final String keyspace;
    private final TopicReader rows;
    private int next = RENEWED;

    Leases(String keyspace) {
        this.keyspace = keyspace;
        Stack.createKeyspace(keyspace, 1);
        Stack.source().changeSchema("CREATE TABLE " + keyspace + ".t (p int PRIMARY KEY, v int) WITH cdc = true");
        rows = TopicReader.rows(keyspace + ".t");
        await().atMost(Stack.TIMEOUT).pollInSameThread().until(() -> {
            renew(TTL_SECONDS);
            return rows.all().size() >= RENEWED;
        });
    }

    /** Renews the rows about once a second, and adds a short-lived one each time. */
    void writeUntil(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .pollInSameThread()
                .until(() -> {
                    renew(TTL_SECONDS);
                    insert(next++, 5);
                    return condition.call();
                });
    }

    void writeFor(Duration time) {
        Instant end = Instant.now().plus(time);
        writeUntil(() -> Instant.now().isAfter(end));
    }

    /** Goes on writing meanwhile. */
    void restart(String process) {
        CompletableFuture<Void> started =
                CompletableFuture.runAsync(() -> Stack.sandbox().restart(process));
        writeUntil(started::isDone);
        started.join();
    }

    void assertThatOnlyShortLivedRowsWentAndEachShowedFirst() {
        renew(0);
        Stack.awaitEqual(keyspace);
        List<String> expected = new ArrayList<>();
        IntStream.range(0, next).forEach(p -> expected.add("c " + p));
        IntStream.range(RENEWED, next).forEach(p -> expected.add("d " + p));
        assertThat(rows.all())
                .extracting(event -> event.brief(event.get("after") == null ? "before.p" : "after.p"))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private void renew(int ttl) {
        IntStream.range(0, RENEWED).forEach(p -> insert(p, ttl));
    }

    private void insert(int p, int ttl) {
        Stack.execute("INSERT INTO " + keyspace + ".t (p, v) VALUES (" + p + ", 1) USING TTL " + ttl);
    }

    @Override
    public void close() {
        rows.close();
    }
}
