package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A table leaves capture, and returns. */
class ReturnIT {
    private static final int ROWS = 50;

    @TempDir
    Path scratch;

    private void fillAndStop(String keyspace, String using) throws Exception {
        Stack.createKeyspace(keyspace);
        Stack.source().changeSchema("CREATE TABLE " + keyspace + ".t (p int PRIMARY KEY, v text) WITH cdc = true");
        IntStream.range(0, ROWS)
                .forEach(p -> Stack.execute("INSERT INTO " + keyspace + ".t (p, v) VALUES (" + p + ", 'old')"));
        Stack.awaitEqual(keyspace);
        Stack.execute("INSERT INTO " + keyspace + ".t (p, v) VALUES (-1, 'last')" + using);
        Stack.awaitEqual(keyspace);
        Stack.source().changeSchema("ALTER TABLE " + keyspace + ".t WITH cdc = false");

        assertThat(Run.tailrace(scratch, "snapshot", "--config", Stack.sandbox().settingsFile(), keyspace + ".t")
                        .assertStatus(1)
                        .out())
                .contains("stopped. It has cdc = false", "resynced automatically");
    }

    @Test
    @Tag("long")
    @Execution(ExecutionMode.CONCURRENT)
    void itsCopiesStandStillAndAreMadeWhole() throws Exception {
        fillAndStop("frozen_off", " USING TTL 25");
        Stack.execute("INSERT INTO frozen_off.t (p, v) VALUES (-1, 'renewed')");
        Stack.execute("DELETE FROM frozen_off.t WHERE p = 1");
        Stack.execute("INSERT INTO frozen_off.t (p) VALUES (100) USING TTL 28");
        await("the old TTL to pass")
                .atMost(Duration.ofSeconds(40))
                .until(() -> Stack.source()
                                .session()
                                .execute("SELECT p FROM frozen_off.t WHERE p = 100")
                                .one()
                        == null);
        assertThat(Stack.query("SELECT v FROM frozen_off.t WHERE p IN (-1, 1)"))
                .containsExactlyInAnyOrder("last", "old");

        Stack.source().changeSchema("ALTER TABLE frozen_off.t WITH cdc = true");

        Stack.awaitEqual("frozen_off");
        try (TopicReader rows = TopicReader.rows("frozen_off.t")) {
            assertThat(rows.all()).extracting(event -> event.brief("before.p")).doesNotContain("d -1");
        }
    }

    @Test
    @Tag("long")
    @Execution(ExecutionMode.CONCURRENT)
    void itReturnsWholeAlthoughItsTopicsSubjectsAndTargetWereDeleted() throws Exception {
        fillAndStop("returned", "");
        List<String> topics = List.of("cdc.returned.t", "cdc-rows.returned.t");
        try (Admin admin = Stack.admin()) {
            admin.deleteTopics(topics).all().get();
        }
        for (String topic : topics) {
            deleteForGood(topic + "-key");
            deleteForGood(topic + "-value");
        }
        Tampering.postgres("DROP TABLE returned.t");
        Stack.execute("UPDATE returned.t SET v = 'while off' WHERE p = 2");

        Stack.source().changeSchema("ALTER TABLE returned.t WITH cdc = true");
        Stack.execute("INSERT INTO returned.t (p, v) VALUES (100, 'new')");

        Stack.awaitEqual("returned");
        try (TopicReader changes = TopicReader.changes("returned.t");
                TopicReader rows = TopicReader.rows("returned.t")) {
            assertThat(changes.all()).hasSizeGreaterThan(ROWS);
            assertThat(rows.all()).hasSizeGreaterThan(ROWS);
        }
    }

    private static void deleteForGood(String subject) throws Exception {
        Stack.deleteSubject(subject);
        URI uri = URI.create(Stack.endpoints().registry() + "/subjects/" + subject + "?permanent=true");
        assertThat(HttpClient.newHttpClient()
                        .send(HttpRequest.newBuilder(uri).DELETE().build(), HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }
}
