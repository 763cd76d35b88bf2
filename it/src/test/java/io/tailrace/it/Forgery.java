package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.topics.ChangePartitioner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Puts into a topic what Cassandra never had: a write, as if its delete had been lost, or a delete. */
public final class Forgery {
    private Forgery() {}

    /** Sends the write, and waits for its row event. */
    static void insert(String table, int key) throws InterruptedException, ExecutionException {
        send(table, key);
        try (TopicReader rows = TopicReader.rows(table)) {
            rows.awaitEvents(events ->
                    events.stream().anyMatch(event -> event.text("after.p").equals(Integer.toString(key))));
        }
    }

    /** For a table that has had a change, and whose partition key is one int. Any clustering values are the int 0. */
    public static void send(String table, int key) throws InterruptedException, ExecutionException {
        List<ChangeEvent> real = new ArrayList<>();
        ChangeReader reader = new ChangeReader(Stack.registry());
        try (TopicReader changes = TopicReader.changes(table);
                KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            changes.drainRecords(record -> real.add(reader.read(record.value())));
            ChangeEvent model = real.stream()
                    .max(Comparator.comparingLong(ChangeEvent::generation))
                    .orElseThrow();
            PartitionKey partition = PartitionKey.of(List.of(ByteString.ofInt(key)));
            List<ByteString> clustering =
                    Collections.nCopies(model.table().primaryKey().size() - 1, ByteString.ofInt(0));
            Change write = new Change.RowChange(
                    partition, clustering, new Row(Cell.live(1, ByteString.EMPTY), Deletion.NONE, Map.of()), Row.EMPTY);
            String topic = "cdc." + table;
            EncodedRecord event = new ChangeWriter(Stack.registry(), "cdc", topic, model.table())
                    .write(write, new Origin("", "", "", 0, model.generation(), false), 0);
            int number = ChangePartitioner.partition(
                    partition.raw().array(), producer.partitionsFor(topic).size());
            producer.send(new ProducerRecord<>(topic, number, event.key(), event.value()))
                    .get();
        }
    }

    /** Sends to the row topic the tombstone of its first row, with a later version, in a transaction that the caller ends. */
    static void tombstone(String table, Consumer<KafkaProducer<byte[], byte[]>> end) {
        String topic = "cdc-rows." + table;
        ConsumerRecord<byte[], byte[]> row = ConnectRecords.raw(topic).get(0);
        Map<String, Object> settings =
                Map.of("bootstrap.servers", Stack.endpoints().kafka(), "transactional.id", "forging-" + table);
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            ProducerRecord<byte[], byte[]> tombstone = new ProducerRecord<>(topic, row.partition(), row.key(), null);
            tombstone
                    .headers()
                    .add(
                            "row_version",
                            Long.toString(System.currentTimeMillis() * 1000).getBytes(UTF_8));
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(tombstone);
            producer.flush();
            end.accept(producer);
        }
    }
}
