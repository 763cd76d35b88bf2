package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows expire by how far the input has come. */
class ExpiryUnderOutagesIT {
    @Test
    @Tag("long")
    void aSilentAgentHoldsExpiryBackAndIsNamed() {
        String node = Stack.node(1).getHostId().toString();
        try (Leases leases = new Leases("silence")) {
            Stack.sandbox().pause("agent-1");
            try {
                leases.writeUntil(() -> Scraped.of("reconciler").sum("tailrace_reconciler_node_time_lag_seconds", node)
                        > Leases.TTL_SECONDS + 3);
            } finally {
                Stack.sandbox().resume("agent-1");
            }
            leases.assertThatOnlyShortLivedRowsWentAndEachShowedFirst();
        }
    }

    @Test
    @Tag("long")
    void theReconcilerAndThenAnAgentAreOutForManyTtls() {
        try (Leases leases = new Leases("outage")) {
            CompletableFuture<Void> stopped =
                    CompletableFuture.runAsync(() -> Stack.sandbox().stop("reconciler"));
            leases.writeFor(Duration.ofSeconds(20));
            stopped.join();
            Stack.sandbox().kill("agent-1");
            leases.writeFor(Duration.ofSeconds(60));
            leases.restart("reconciler");
            leases.writeFor(Duration.ofSeconds(10));
            leases.restart("agent-1");
            leases.assertThatOnlyShortLivedRowsWentAndEachShowedFirst();
        }
    }

    @Test
    @Tag("long")
    void aNodeThatIsDownHoldsNothingBack() {
        Assumptions.assumeTrue(Stack.NODES > 1);
        Stack.createKeyspace("absence");
        Stack.source().changeSchema("CREATE TABLE absence.t (p int PRIMARY KEY) WITH cdc = true");
        try (TopicReader rows = TopicReader.rows("absence.t")) {
            Stack.execute("INSERT INTO absence.t (p) VALUES (1) USING TTL 20");
            rows.awaitCount(1);
            Stack.sandbox().stop("agent-" + Stack.NODES);
            Stack.sandbox().stop("cassandra-" + Stack.NODES);
            try {
                assertThat(rows.awaitCount(2).get(1).brief("source.cause")).isEqualTo("d ttl");
            } finally {
                Stack.restartNode(Stack.NODES);
                Stack.sandbox().restart("agent-" + Stack.NODES);
            }
        }
        Stack.awaitEqual("absence");
    }

    @Test
    void aHealthyPipelineEmitsAnExpiryPromptly() {
        Stack.createKeyspace("prompt");
        Stack.source().changeSchema("CREATE TABLE prompt.t (p int PRIMARY KEY) WITH cdc = true");
        try (TopicReader rows = TopicReader.rows("prompt.t")) {
            Stack.execute("INSERT INTO prompt.t (p) VALUES (0)");
            rows.awaitCount(1);
            long second = System.currentTimeMillis() / 1000;
            IntStream.rangeClosed(1, 4)
                    .forEach(p -> Stack.execute("INSERT INTO prompt.t (p) VALUES (" + p + ") USING TTL " + (p + 2)));
            List<Long> delays = rows.awaitCount(9).stream()
                    .filter(event -> event.get("after") == null)
                    .map(event -> (Long) event.get("ts_ms") - (second + 2 + (Integer) event.get("before.p")) * 1000)
                    .toList();
            System.out.println("Expiries came after " + delays + " ms");
            assertThat(Collections.min(delays)).isBetween(0L, 3000L);
        }
    }
}
