package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.TopicReader.Event;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ExpiryIT {
    @Test
    void expiriesAreEmittedWithTheirCauseAlsoAfterTheReconcilerWasKilled() {
        Stack.createKeyspace("timers");
        Stack.source()
                .changeSchema(
                        "CREATE TABLE timers.t (p int, c int, s int STATIC, v int, tags set<text>, PRIMARY KEY (p, c)) WITH cdc = true");
        try (TopicReader changes = TopicReader.changes("timers.t");
                TopicReader rows = TopicReader.rows("timers.t")) {
            Stack.execute("INSERT INTO timers.t (p, c, v, tags) VALUES (1, 1, 1, {'a'})");
            rows.awaitCount(1);
            Stack.execute("""
                    BEGIN BATCH
                      UPDATE timers.t USING TTL 15 SET tags = tags + {'b'} WHERE p = 1 AND c = 1;
                      UPDATE timers.t USING TTL 32 SET s = 5 WHERE p = 1;
                      UPDATE timers.t USING TTL 37 SET v = 2 WHERE p = 1 AND c = 1;
                    APPLY BATCH""");
            Event written =
                    changes
                            .awaitEvents(events -> events.stream().anyMatch(event -> event.get("after.s") != null))
                            .stream()
                            .filter(event -> event.get("after.s") != null)
                            .findFirst()
                            .orElseThrow();
            rows.awaitCount(3);
            Stack.sandbox().kill("reconciler");
            Stack.sandbox().restart("reconciler");

            List<Event> events = rows.awaitEvents(all -> all.get(all.size() - 1).get("after.v") == null);
            assertThat(events)
                    .extracting(event -> event.brief("source.cause", "after.s", "after.v", "after.tags"))
                    .startsWith("c write null 1 [a]", "u write 5 2 [a, b]", "u ttl 5 2 [a]")
                    .endsWith("u ttl null null [a]");
            long delay = (Long) events.get(events.size() - 1).get("ts_ms")
                    - (Long) written.get("after.v.deletion_ts") / 1000;
            assertThat(delay).as("an expiry is never early").isNotNegative();
            System.out.println("The expiry after the restart was emitted " + delay + " ms after its second began");
        }
        Stack.awaitEqual("timers");
    }
}
