package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.Row;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example's jar on the example's table, as the manual does. */
@Tag("long")
class StreamsExampleIT {
    private static final Path EXAMPLE = Path.of("../examples/streams");

    @Test
    void totalsEqualTheSourcesSums(@TempDir Path scratch) throws Exception {
        Stack.play("orders.cql", Files.readString(EXAMPLE.resolve("orders.cql")));
        List<String> command = List.of(
                System.getProperty("java.home") + "/bin/java",
                "-Djava.io.tmpdir=" + scratch,
                "-jar",
                EXAMPLE.resolve("target/customer-totals.jar").toString(),
                Stack.endpoints().kafka(),
                Stack.endpoints().registry());
        try (Run unused = new Run(scratch, command)) {
            awaitTotals();

            Stack.execute("UPDATE store.orders SET cents = 1100 WHERE day = '2026-01-05' AND id = 1");
            Stack.execute("UPDATE store.orders SET customer = 'cy' WHERE day = '2026-01-06' AND id = 4");
            Stack.execute("UPDATE store.orders SET cents = 7 WHERE day = '2026-01-06' AND id = 5");
            Stack.execute("DELETE FROM store.orders WHERE day = '2026-01-05' AND id >= 2");
            awaitTotals();
        }
    }

    private static void awaitTotals() {
        Map<String, Long> sums = new HashMap<>();
        for (Row row : Stack.source().session().execute("SELECT customer, cents FROM store.orders")) {
            if (!row.isNull("customer")) {
                sums.merge(row.getString("customer"), row.getLong("cents"), Long::sum);
            }
        }
        assertThat(sums).hasSize(2);
        await().atMost(Stack.TIMEOUT).untilAsserted(() -> assertThat(totals()).isEqualTo(sums));
    }

    private static Map<String, Long> totals() {
        Map<String, Long> totals = new HashMap<>();
        ConnectRecords.raw("customer-totals")
                .forEach(total -> totals.put(
                        new String(total.key(), UTF_8),
                        ByteBuffer.wrap(total.value()).getLong()));
        totals.values().removeIf(total -> total == 0);
        return totals;
    }
}
