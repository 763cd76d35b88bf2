package io.tailrace.agent;

import static io.tailrace.agent.Pipeline.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.support.errors.TailraceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nothing is lost while a server is down, at the start or later. */
@Tag("long")
class OutageIT extends RealStack {
    private static final Path CDC_RAW = SANDBOX.dir().resolve("cassandra-1/cdc_raw");

    private int written;

    @BeforeEach
    void makeTable() {
        cql("CREATE TABLE $.t (k int PRIMARY KEY, v text) WITH cdc = true");
    }

    private void write(int rows, int bytes) {
        for (int i = 0; i < rows; i++) {
            cql("INSERT INTO $.t (k, v) VALUES (" + written++ + ", '" + "x".repeat(bytes) + "')");
        }
    }

    private void assertAllArrive() {
        pipeline.catchUp();
        assertThat(pipeline.keys("t"))
                .hasSameElementsAs(IntStream.range(0, written).boxed().toList());
        assertThat(pipeline.parked()).isEmpty();
    }

    private void assertRefusedAtStart(String words, String... settings) {
        pipeline.configure(settings);
        assertThatThrownBy(new CdcAgent(AgentSettings.load(pipeline.config), KafkaClients::producer)::work)
                .isInstanceOf(TailraceException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n");
    }

    private void startBefore(String server, String... settings) {
        CompletableFuture<Void> agent = CompletableFuture.runAsync(() -> pipeline.start(settings));
        SANDBOX.restart(server);
        agent.join();
    }

    private static List<Path> indexes() throws IOException {
        try (Stream<Path> files = Files.list(CDC_RAW)) {
            return files.filter(file -> file.toString().endsWith("_cdc.idx"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void keepsSegmentsWhileKafkaIsDownAndDeletesThemAfter() throws IOException {
        AtomicInteger connections = new AtomicInteger();
        pipeline.producers = settings -> {
            connections.incrementAndGet();
            return KafkaClients.producer(settings);
        };
        String impatient = "kafka.request.timeout.ms=2000";
        pipeline.start(impatient, "kafka.producer.delivery.timeout.ms=3000", "kafka.producer.max.block.ms=3000");
        assertRefusedAtStart("Another agent");
        pipeline.catchUp();
        SANDBOX.kill("kafka");
        write(20, 500_000);
        SOON.until(() -> connections.get() > 1 && indexes().size() >= 2);
        List<Path> waiting = indexes().subList(0, 2);
        pipeline.close();
        assertThat(waiting).allMatch(Files::exists);

        startBefore("kafka", impatient, "kafka.producer.delivery.timeout.ms=3000", "kafka.producer.max.block.ms=3000");
        assertAllArrive();
        SOON.until(() -> waiting.stream().noneMatch(Files::exists));

        int before = connections.get();
        SANDBOX.kill("kafka");
        write(5, 10);
        SOON.until(() -> connections.get() > before);
        SANDBOX.restart("kafka");
        assertAllArrive();
    }

    @Test
    void waitsForTheRegistry() {
        SANDBOX.kill("registry");
        startBefore("registry");
        SANDBOX.kill("registry");
        cql("ALTER TABLE $.t ADD more int");
        write(5, 10);
        SANDBOX.restart("registry");
        assertAllArrive();
    }

    @Test
    void followsANodeThroughACrashAndClearsItsOldSegments() throws IOException {
        pipeline.start();
        write(5, 10);
        SOON.until(() -> !indexes().isEmpty());
        assertAllArrive();
        SANDBOX.kill("cassandra-1");
        List<Path> old;
        try (Stream<Path> files = Files.list(CDC_RAW)) {
            old = files.filter(file -> file.getFileName().toString().startsWith("CommitLog-"))
                    .toList();
        }
        SANDBOX.restart("cassandra-1");
        reconnect();
        write(5, 10);
        assertAllArrive();
        SOON.untilAsserted(() -> assertThat(old).noneMatch(Files::exists));

        pipeline.close();
        SANDBOX.kill("cassandra-1");
        startBefore("cassandra-1");
        reconnect();
        write(5, 10);
        assertAllArrive();
    }

    @Test
    void repeatsNothingAfterACleanStop() {
        pipeline.start();
        write(5, 10);
        pipeline.catchUp();
        pipeline.close();
        write(5, 10);
        pipeline.start("commit.log.read.ahead.enabled=false");

        SOON.until(() -> pipeline.keys("t").size() >= written);
        assertThat(pipeline.keys("t")).hasSize(written).doesNotHaveDuplicates();
    }
}
