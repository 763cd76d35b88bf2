package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.registry.WireFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What other producers might write to a row topic. */
final class ForeignRecords {
    private static final byte[] KEY = "foreign".getBytes(UTF_8);

    private ForeignRecords() {}

    /** For a table that has had a row event. */
    static void sendTo(String table) throws InterruptedException, ExecutionException {
        List<byte[]> real = new ArrayList<>();
        try (TopicReader rows = TopicReader.rows(table);
                TopicReader changes = TopicReader.changes(table)) {
            rows.drainRecords(record -> real.add(record.value()));
            changes.drainRecords(record -> real.add(record.value()));
        }
        byte[] row = real.get(0);
        // No before, an after with an int key, and then a text that claims a length of 1 GiB.
        byte[] endless = ByteBuffer.allocate(64)
                .put(row, 0, WireFormat.PREFIX_BYTES)
                .put(new byte[] {0, 2, 2, 2, 2, -128, -128, -128, -128, 8})
                .array();
        List<byte[]> values = List.of(
                "{\"private\": 1}".getBytes(UTF_8),
                new byte[0],
                WireFormat.prefix(987_654),
                WireFormat.prefix(Stack.registry().register("foreign-value", Schema.create(Schema.Type.STRING))),
                Arrays.copyOf(row, WireFormat.PREFIX_BYTES + 3),
                endless,
                real.get(real.size() - 1));
        try (KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            for (int partition = 0;
                    partition < producer.partitionsFor("cdc-rows." + table).size();
                    partition++) {
                for (byte[] value : values) {
                    producer.send(new ProducerRecord<>("cdc-rows." + table, partition, KEY, value))
                            .get();
                }
            }
        }
    }

    /** The column {@code p} of the rows that the topic's own events leave. */
    static List<String> keysBesideThem(String table) {
        Map<ByteBuffer, String> keys = new HashMap<>();
        try (TopicReader rows = TopicReader.rows(table)) {
            rows.drainRecords(record -> {
                if (!Arrays.equals(record.key(), KEY)) {
                    TopicReader.Event event = rows.decode(record);
                    keys.compute(event.key(), (key, last) -> event.get("after") == null ? null : event.text("after.p"));
                }
            });
        }
        return List.copyOf(keys.values());
    }
}
