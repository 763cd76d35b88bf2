package io.tailrace.agent;

import static org.awaitility.Awaitility.await;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.ChangeReader;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.sandbox.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ConditionFactory;

/** One test's agent, in this JVM, and a view of its topics. The prefix is also the test's keyspace. */
final class Pipeline implements AutoCloseable {
    static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(2)).pollInSameThread();

    final String prefix;
    final Path config;
    final Path state;
    Function<PipelineSettings, Producer<byte[], byte[]>> producers = KafkaClients::producer;
    private final Sandbox sandbox;
    private CdcAgent agent;
    private Thread worker;
    private CompletableFuture<Void> end;

    Pipeline(Sandbox sandbox, Path dir, String prefix) {
        this.sandbox = sandbox;
        this.prefix = prefix;
        this.config = dir.resolve("agent.properties");
        this.state = dir.resolve("state");
        configure();
    }

    PipelineSettings configure(String... extra) {
        List<String> lines = new ArrayList<>(List.of(extra));
        for (String usual : List.of(
                "snapshot.mode=never",
                "schema.registry.url=" + sandbox.endpoints().registry(),
                "cassandra.jmx.port=" + sandbox.endpoints().jmxPort(1))) {
            if (lines.stream().noneMatch(line -> line.startsWith(usual.substring(0, usual.indexOf('='))))) {
                lines.add(usual);
            }
        }
        lines.add("topic.prefix=" + prefix);
        lines.add("kafka.bootstrap.servers=" + sandbox.endpoints().kafka());
        lines.add("cassandra.config=" + sandbox.dir().resolve("cassandra-1/cassandra.yaml"));
        lines.add("offset.backing.store.dir=" + state);
        try {
            Files.write(config, lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return settings();
    }

    PipelineSettings settings() {
        return AgentSettings.load(config).pipeline();
    }

    void start(String... extra) {
        configure(extra);
        agent = new CdcAgent(AgentSettings.load(config), producers);
        end = CompletableFuture.runAsync(agent::work, task -> {
            worker = new Thread(task, "agent");
            worker.start();
        });
        SOON.until(() -> agent.isRunning() || end.isDone());
        end.getNow(null);
    }

    @Override
    public void close() {
        if (agent != null) {
            agent.stop(worker);
            agent = null;
            end.join();
        }
    }

    /** Waits for a heartbeat which says that everything written so far is in Kafka. */
    void catchUp() {
        long now = System.currentTimeMillis();
        SOON.until(() -> {
            end.getNow(null);
            return control(Heartbeat.class).stream().anyMatch(beat -> beat.caughtUpTo() > now);
        });
    }

    <T extends ControlRecord> List<T> control(Class<T> kind) {
        return records(prefix + "-control").stream()
                .filter(record -> record.partition() == 0)
                .flatMap(record -> ControlRecord.parse(record.key(), record.value()).stream())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    String topic(String table) {
        return prefix + "." + prefix + "." + table;
    }

    List<ChangeEvent> changes(String table) {
        ChangeReader reader = new ChangeReader(settings().registry());
        return records(topic(table)).stream()
                .map(record -> reader.read(record.value()))
                .toList();
    }

    /** The int partition keys of a table's changes. */
    List<Integer> keys(String table) {
        return changes(table).stream()
                .map(event -> event.change().key().raw().buffer().getInt())
                .toList();
    }

    List<Parked> parked() {
        try (ParkedTopic topic = new ParkedTopic(settings())) {
            List<Parked> all = new ArrayList<>();
            topic.forEachPage(parked -> true, entries -> entries.forEach(entry -> all.add(entry.parked())));
            return all;
        }
    }

    List<ConsumerRecord<byte[], byte[]>> records(String topic) {
        try (Consumer<byte[], byte[]> consumer = KafkaClients.consumer(settings())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            SOON.pollInterval(Duration.ofMillis(1)).until(() -> {
                if (!ends.isEmpty()) {
                    consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                }
                return ends.entrySet().stream().allMatch(last -> consumer.position(last.getKey()) >= last.getValue());
            });
            return records;
        }
    }
}
