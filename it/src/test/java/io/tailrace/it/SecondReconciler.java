package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.topics.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A reconciler under a prefix of its own, which is fed copies of the shared sandbox's change events. */
final class SecondReconciler implements AutoCloseable {
    private final String prefix;
    private final Run process;
    private final Admin admin = Stack.admin();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor();

    SecondReconciler(String prefix, Path scratch) throws IOException {
        this.prefix = prefix;
        String settings =
                Files.readString(Stack.sandbox().settingsFile()).replaceAll("topic.prefix.*", "topic.prefix=" + prefix)
                        + "\nstate.dir=state\n";
        process = Run.start(
                scratch,
                "reconciler",
                "--config",
                Files.writeString(scratch.resolve("reconciler.properties"), settings));
    }

    String rowTopic(String table) {
        return prefix + "-rows." + table;
    }

    void createTopics(List<String> tables) throws InterruptedException, ExecutionException {
        admin.createTopics(tables.stream()
                        .map(table -> new NewTopic(prefix + "." + table, Stack.PARTITIONS, (short) 1))
                        .toList())
                .all()
                .get();
        for (String table : tables) {
            // Until a partition's leader is ready, a first batch can be refused and overtaken.
            await().ignoreExceptions()
                    .until(() -> !Stack.endOffsets(admin, prefix + "." + table).isEmpty());
        }
    }

    /** Sends every change event of the table three times, in a random order. Returns how many it sent. */
    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows as a difference.
    int feed(String table, Random random) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicReader changes = TopicReader.changes(table)) {
            changes.drainRecords(record -> records.addAll(Collections.nCopies(
                    3, new ProducerRecord<>(prefix + "." + table, record.partition(), record.key(), record.value()))));
        }
        Collections.shuffle(records, random);
        try (KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            records.forEach(producer::send);
        }
        return records.size();
    }

    /** Says from here on that Kafka has every change, as agents would. Nothing expires before. */
    @SuppressWarnings("FutureReturnValueIgnored") // Without heartbeats, expired rows show as differences.
    void startHeartbeats() {
        heart.scheduleWithFixedDelay(
                () -> {
                    long now = System.currentTimeMillis();
                    try (KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
                        new Heartbeat(new UUID(0, 1), now, now, Set.of())
                                .records(new TopicNames(prefix), Stack.PARTITIONS)
                                .forEach(producer::send);
                    }
                },
                0,
                1,
                TimeUnit.SECONDS);
    }

    /** Whether it has committed the work for every event of these tables. */
    boolean hasRead(List<String> tables) throws InterruptedException, ExecutionException {
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (String table : tables) {
            ends.putAll(Stack.endOffsets(admin, prefix + "." + table));
        }
        Map<TopicPartition, OffsetAndMetadata> read = admin.listConsumerGroupOffsets(prefix + "-reconciler")
                .partitionsToOffsetAndMetadata()
                .get();
        return ends.entrySet().stream()
                .allMatch(end -> read.getOrDefault(end.getKey(), new OffsetAndMetadata(0))
                                .offset()
                        >= end.getValue());
    }

    @Override
    public void close() {
        heart.shutdownNow();
        process.close();
        admin.close();
    }
}
