package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One bad row or blocked table holds up nothing else, and needs no command afterwards. */
class SinkIsolationIT {
    @Test
    void aBadRowIsSetAsideAndABlockedTableWaitsAlone() throws Exception {
        Stack.createKeyspace("isolated");
        Stack.source()
                .changeSchema("CREATE TABLE isolated.free (id int PRIMARY KEY, v text, clock time) WITH cdc = true");
        SandboxSinks.write("isolated.free", 1, "earlier");
        SandboxSinks.createTable("isolated.held", 8);
        Stack.awaitEqual("isolated");

        try (Connection locker = Stack.postgres()) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("LOCK TABLE isolated.held");
            SandboxSinks.elasticsearch("POST", "/isolated.held/_close");
            IntStream.range(0, 8).forEach(id -> SandboxSinks.write("isolated.held", id, "second"));
            SandboxSinks.awaitNote(
                    "postgres", "isolated.held", note -> note.blocked().contains("lock"));
            SandboxSinks.awaitNote(
                    "elasticsearch", "isolated.held", note -> note.blocked().contains("closed"));

            // Cassandra stores a time that is not within a day, and no target has a form for it.
            Stack.execute("UPDATE isolated.free SET clock = blobAsTime(bigintAsBlob(-987654)) WHERE id = 1");
            SandboxSinks.write("isolated.free", 2, "flows");
            for (String sink : SandboxSinks.ALL) {
                SandboxSinks.awaitNote(
                        sink,
                        "isolated.free",
                        note -> note.setAside() == 1 && note.setAsideReason().contains("clock"));
            }
            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(Stack.query("SELECT v FROM isolated.free"))
                            .containsExactly("flows"));
        } finally {
            SandboxSinks.elasticsearch("POST", "/isolated.held/_open");
        }
        Stack.execute("UPDATE isolated.free SET clock = '12:00:00' WHERE id = 1");

        SandboxSinks.awaitQuiet("isolated.held");
        SandboxSinks.awaitQuiet("isolated.free");
        Stack.awaitEqual("isolated");
        SandboxSinks.assertNoTaskHasFailed();
    }

    @Test
    @Tag("long")
    void aRecordThatCannotBeDecodedStopsNoRow() throws Exception {
        Stack.createKeyspace("undecodable");
        SandboxSinks.createTable("undecodable.t", 8);
        Stack.awaitEqual("undecodable");
        try (var producer = Stack.producer();
                Admin admin = Stack.admin()) {
            producer.send(new ProducerRecord<>("cdc-rows.undecodable.t", new byte[] {'k'}, new byte[] {'v'}))
                    .get();
            IntStream.range(0, 16).forEach(id -> SandboxSinks.write("undecodable.t", id, "second"));

            for (String sink : SandboxSinks.ALL) {
                SandboxSinks.awaitNote(
                        sink, "undecodable.t", note -> note.setAsideReason().contains("Cannot read from topic"));
            }
            Stack.awaitEqual("undecodable");

            // Or later tests would find sinks with a row set aside.
            admin.deleteTopics(List.of("cdc-rows.undecodable.t")).all().get();
            IntStream.range(0, 16).forEach(id -> SandboxSinks.write("undecodable.t", id, "third"));
            Stack.awaitEqual("undecodable");
            SandboxSinks.awaitQuiet("undecodable.t");
        }
    }

    @Test
    @Tag("long")
    void aRegistryOutageIsWaitedOutByDefault() throws Exception {
        Stack.createKeyspace("patient");
        SandboxSinks.createTable("patient.t", 8);
        Stack.awaitEqual("patient");
        // More than the tasks would ask for if each gave up at its first refusal.
        AtomicInteger refusals = new AtomicInteger(8);
        HttpServer registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", exchange -> {
            try (exchange;
                    InputStream real = URI.create(Stack.endpoints().registry() + exchange.getRequestURI())
                            .toURL()
                            .openStream()) {
                exchange.sendResponseHeaders(refusals.getAndDecrement() > 0 ? 503 : 200, 0);
                real.transferTo(exchange.getResponseBody());
            }
        });
        registry.start();
        Map<String, String> changes = new HashMap<>();
        changes.put(
                "value.converter.schema.registry.url",
                "http://127.0.0.1:" + registry.getAddress().getPort());
        changes.put("errors.retry.timeout", null);

        try (var sink = new ExampleConnector("postgres-sink.json", "patient", "patient", changes)) {
            sink.awaitRows("SELECT count(*) FROM patient.t", () -> List.of("8"));
        } finally {
            registry.stop(0);
        }
    }

    /** The worker has 512 MB of heap, and each of its six tasks would take all of the rows in one poll. */
    @Test
    @Tag("long")
    void largeRowsThatCompressWellFitTheWorker() throws Exception {
        Stack.createKeyspace("bulky", 1);
        SandboxSinks.createTable("bulky.t", 8);
        Stack.awaitEqual("bulky");
        String large = " ".repeat(1 << 20);
        SandboxSinks.stop(SandboxSinks.ALL);
        try (TopicReader rows = TopicReader.rows("bulky.t")) {
            // Small rows come first, and give no warning of the others.
            IntStream.range(8, 40).forEach(id -> SandboxSinks.write("bulky.t", id, "small"));
            IntStream.range(40, 200).forEach(id -> SandboxSinks.write("bulky.t", id, large));
            IntStream.range(40, 200).forEach(id -> SandboxSinks.write("bulky.t", id, "shrunk"));
            AtomicInteger events = new AtomicInteger();
            await().atMost(Duration.ofMinutes(3)).pollInSameThread().until(() -> {
                rows.drain(event -> events.addAndGet(event.text("after.v").equals("shrunk") ? 1 : 0));
                return events.get() == 160;
            });
        } finally {
            SandboxSinks.resume(SandboxSinks.ALL);
        }

        Stack.awaitEqual("bulky");
        SandboxSinks.assertNoTaskHasFailed();
        assertThat(Files.readString(Stack.sandbox().log("connect"))).doesNotContain("java.lang.OutOfMemoryError");
    }
}
