package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.sandbox.layout.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * What a write costs the reconciler as one partition gathers 100,000 range tombstones. The changes go straight to Kafka,
 * because Cassandra itself slows in proportion on such a partition. Run it with {@code -Dit.test=QueueBenchmark}.
 */
class QueueBenchmark {
    private static final int TOMBSTONES = 100_000;
    private static final int TENTH = TOMBSTONES / 10;
    private static final PartitionKey KEY = PartitionKey.of(List.of(ByteString.ofInt(1)));
    private static final Change.Bound OPEN = new Change.Bound(List.of(), true);

    @Test
    void costPerWriteByTenths() {
        Stack.startInstead(options -> options.only(Part.RECONCILER));
        try {
            measure("warm_up", false, i -> List.of(at(i), at(i)));
            measure("disjoint", false, i -> List.of(at(i), at(i)));
            measure("prefix", false, i -> List.of(OPEN, at(i)));
            measure("descending_prefix", true, i -> List.of(at(i), OPEN));
        } finally {
            Stack.stop();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record shows as a missing event.
    private static void measure(String name, boolean descending, LongFunction<List<Change.Bound>> bounds) {
        TableDefinition table = new TableDefinition(
                new TableName("queue", name),
                UUID.randomUUID(),
                List.of(
                        new Column("p", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                        new Column("c", NativeType.BIGINT, Column.Kind.CLUSTERING, 0, descending, 1)),
                List.of(),
                Set.of(),
                864_000,
                1);
        Stack.sandbox().stop("reconciler");
        try (Topics topics = Topics.open(
                        PipelineSettings.load(Stack.sandbox().settingsFile(), PipelineSettings.definition()));
                KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            String topic = topics.ensureChangeTopic("queue", name);
            ChangeWriter writer = new ChangeWriter(Stack.registry(), "cdc", topic, table);
            long now = System.currentTimeMillis();
            for (long i = 0; i < TOMBSTONES; i++) {
                Row row = new Row(Cell.live(2 * i, ByteString.EMPTY), Deletion.NONE, Map.of());
                Change insert = new Change.RowChange(KEY, at(i).prefix(), row, Row.EMPTY);
                Change delete = new Change.RangeDeletion(
                        KEY, bounds.apply(i).get(0), bounds.apply(i).get(1), new Deletion(2 * i + 1, now / 1000));
                for (Change change : List.of(insert, delete)) {
                    EncodedRecord event = writer.write(change, new Origin("", "", "", 0, 1, false), now);
                    producer.send(new ProducerRecord<>(topic, 0, event.key(), event.value()));
                }
            }
        }
        Stack.sandbox().restart("reconciler");

        List<Long> deletedAt = new ArrayList<>();
        try (TopicReader rows = TopicReader.rows("queue." + name)) {
            await().atMost(Duration.ofMinutes(10))
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> {
                        rows.poll(event -> {
                            if (event.get("after") == null) {
                                deletedAt.add((Long) event.get("ts_ms"));
                            }
                        });
                        return deletedAt.size() >= TOMBSTONES;
                    });
        }
        assertThat(deletedAt).hasSize(TOMBSTONES);
        System.out.println(name + ", microseconds per insert and delete, by tenths: "
                + IntStream.range(0, 10)
                        .mapToObj(i -> (deletedAt.get((i + 1) * TENTH - 1) - deletedAt.get(i * TENTH)) * 1000 / TENTH)
                        .toList());
    }

    private static Change.Bound at(long c) {
        return new Change.Bound(List.of(ByteString.ofLong(c)), true);
    }
}
