package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A month passes, with the default deadlines, on a table that is never written again. It needs libfaketime. */
@Tag("long")
class ErasureDeadlineIT {
    private static final String KEY = "k7Qx2ZpW9vLm4RtY8bNc";
    private static final String ADDRESS = "a3Hs6JdF1gUe5XoK0iVq";
    private static final String EXPIRING = "e9Bz4MwC7nPy2TlS5rGj";
    private static final String KEPT = "s1Dk8OuA6hIx3EfZ0cWm";
    private static final Duration DAY = Duration.ofDays(1).plusMinutes(1);

    @TempDir
    Path scratch;

    private int day;

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    private static List<Path> holding(String text) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String process : List.of("kafka", "reconciler", "agent-1")) {
            files.addAll(FileSearch.holding(text, Stack.sandbox().folder(process)));
        }
        return files;
    }

    /** Each day lasts until the reconciler has seen it, and Kafka has had an append to each quiet partition. */
    private void passUntil(int last, FakeClock clock) throws Exception {
        try (Admin admin = Stack.admin()) {
            while (day < last) {
                Duration offset = DAY.multipliedBy(++day);
                clock.set(offset);
                long today = System.currentTimeMillis() + offset.toMillis() - 5000;
                for (String topic : List.of("cdc-watermarks", "cdc-rows.erasure.t")) {
                    Map<TopicPartition, OffsetSpec> newest =
                            Map.of(new TopicPartition(topic, 0), OffsetSpec.maxTimestamp());
                    await(topic + " on day " + day)
                            .atMost(Duration.ofMinutes(2))
                            .failFast(Stack.sandbox()::requireRunning)
                            .ignoreExceptions()
                            .until(() -> admin.listOffsets(newest)
                                            .all()
                                            .get()
                                            .values()
                                            .iterator()
                                            .next()
                                            .timestamp()
                                    > today);
                }
            }
        }
    }

    private static void assertGone(String text) {
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(holding(text)).as(text).isEmpty());
    }

    @Test
    void valuesAreGoneAfterFifteenDaysAndKeysAfterThirty() throws Exception {
        // Only how often the broker looks is changed, which goes by a clock that is not faked.
        Stack.startInstead(options -> options.nodes(1)
                .only(Part.AGENT, Part.RECONCILER)
                .pipelineSetting("topic.partitions", "1")
                .setting(Part.KAFKA, "log.retention.check.interval.ms", "500")
                .setting(Part.KAFKA, "log.initial.task.delay.ms", "0")
                .setting(Part.KAFKA, "log.cleaner.backoff.ms", "200")
                .setting(Part.KAFKA, "log.segment.delete.delay.ms", "0")
                // The processes do not all reach a new day in the same instant.
                .setting(Part.KAFKA, "log.message.timestamp.after.max.ms", Long.toString(2 * DAY.toMillis())));
        FakeClock clock = new FakeClock(scratch.resolve("clock"));
        clock.set(Duration.ZERO);
        for (String process : List.of("kafka", "cassandra-1", "agent-1", "reconciler")) {
            clock.restart(process);
        }
        Stack.createKeyspace("erasure", 1);
        Stack.source().changeSchema("CREATE TABLE erasure.t (email text PRIMARY KEY, address text) WITH cdc = true");
        Stack.execute("INSERT INTO erasure.t (email, address) VALUES ('" + KEY + "', '" + ADDRESS + "')");
        Stack.execute("INSERT INTO erasure.t (email, address) VALUES ('brief', '" + EXPIRING + "') USING TTL "
                + DAY.toSeconds() * 3 / 2);
        Stack.execute("INSERT INTO erasure.t (email, address) VALUES ('other', '" + KEPT + "')");
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .until(() -> ConnectRecords.raw("cdc-rows.erasure.t").size() == 3);
        passUntil(1, clock);
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(holding(ADDRESS).toString())
                        .contains("cdc.erasure.t", "cdc-rows.erasure.t", "changelog", ".sst"));

        Stack.execute("DELETE FROM erasure.t WHERE email = '" + KEY + "'");
        await().atMost(Stack.TIMEOUT)
                .until(() -> ConnectRecords.raw("cdc-rows.erasure.t").size() == 5);

        passUntil(16, clock);
        assertGone(ADDRESS);
        passUntil(31, clock);
        assertGone(KEY);
        assertGone(EXPIRING);
        assertThat(ConnectRecords.raw("cdc-rows.erasure.t"))
                .singleElement()
                .satisfies(row -> assertThat(new String(row.value(), UTF_8)).contains(KEPT));
    }
}
