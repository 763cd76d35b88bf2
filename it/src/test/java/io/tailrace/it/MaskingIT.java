package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The comparison expects no value of a masked column in any sink, and every value of the others. */
class MaskingIT {
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aColumnLeavesTheSinksWithItsMaskAndReturnsWithoutIt() throws Exception {
        Stack.createKeyspace("masking");
        Stack.source()
                .changeSchema("CREATE TABLE masking.t (p int PRIMARY KEY, born text MASKED WITH DEFAULT,"
                        + " later text, tags set<text>) WITH cdc = true");
        Stack.execute("INSERT INTO masking.t (p, born, later) VALUES (1, 'hush', 'open')");
        Stack.execute("UPDATE masking.t SET tags = {'open'} WHERE p IN (2, 3)");
        Stack.awaitEqual("masking");

        Stack.source().changeSchema("ALTER TABLE masking.t ALTER later MASKED WITH DEFAULT");
        Stack.source().changeSchema("ALTER TABLE masking.t ALTER tags MASKED WITH DEFAULT");
        Stack.execute("UPDATE masking.t SET later = 'hush', tags = {'hush'} WHERE p = 4");
        Stack.execute("UPDATE masking.t SET tags = tags - {'open'} WHERE p = 2");
        Stack.awaitEqual("masking");
        try (TopicReader changes = TopicReader.changes("masking.t")) {
            assertThat(changes.all())
                    .isNotEmpty()
                    .allSatisfy(event -> assertThat(event.envelope().toString()).doesNotContain("hush"));
        }
        assertThat(Files.readString(Stack.sandbox().log("agent-1")))
                .contains("The masked columns [born, later, tags] of masking.t are left out");

        Stack.source().changeSchema("ALTER TABLE masking.t ALTER later DROP MASKED");
        Stack.awaitEqual("masking");
        assertThat(Stack.query("SELECT later FROM masking.t WHERE later IS NOT NULL"))
                .containsExactlyInAnyOrder("open", "hush");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aMaskedKeyOrAnUnloggedKeyspaceStopsATableUntilThatChanges() throws Exception {
        Stack.createKeyspace("masked_key");
        Stack.createKeyspace("undurable");
        Stack.source()
                .changeSchema("CREATE TABLE masked_key.t (p text MASKED WITH DEFAULT PRIMARY KEY) WITH cdc = true");
        Stack.source().changeSchema("CREATE TABLE undurable.t (p int PRIMARY KEY) WITH cdc = true");
        try {
            Stack.source().changeSchema("ALTER KEYSPACE undurable WITH durable_writes = false");
            Stack.execute("INSERT INTO masked_key.t (p) VALUES ('hush')");
            Stack.execute("INSERT INTO undurable.t (p) VALUES (1)");

            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(Scraped.health("agent-1"))
                            .startsWith("503")
                            .contains("masked_key.t cannot be captured: its key columns [p] are masked")
                            .contains("undurable has durable_writes = false"));
            try (TopicReader changes = TopicReader.changes("masked_key.t")) {
                assertThat(changes.all()).isEmpty();
            }
        } finally {
            Stack.source().changeSchema("ALTER TABLE masked_key.t ALTER p DROP MASKED");
            Stack.source().changeSchema("ALTER KEYSPACE undurable WITH durable_writes = true");
        }

        Stack.awaitEqual("masked_key");
        Stack.awaitEqual("undurable");
        assertThat(Scraped.health("agent-1")).doesNotContain("masked_key", "undurable.t");
    }
}
