package io.tailrace.it.faults;

import io.tailrace.it.Stack;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Counts the rows of one of the ledger's partitions at one stage of the pipeline. */
interface Gauge extends AutoCloseable {
    /** At least those that were there when it was called. */
    int rows() throws Exception;

    @Override
    default void close() {}

    record InPostgres(int partition) implements Gauge {
        @Override
        public int rows() throws SQLException {
            try (Connection connection = Marks.postgres();
                    ResultSet count = connection
                            .createStatement()
                            .executeQuery("SELECT count(*) FROM " + Workload.LEDGER + " WHERE p = " + partition)) {
                count.next();
                return count.getInt(1);
            }
        }

        @Override
        public String toString() {
            return "Postgres";
        }
    }

    /** Counts what is sent after it is made, committed or not. */
    final class InTopic implements Gauge {
        private final KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", Stack.endpoints().kafka(), "fetch.max.wait.ms", 5),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        private final Set<Integer> rows = new HashSet<>();
        private final TopicPartition source;
        private final int partition;

        InTopic(String topic, int partition) {
            this.partition = partition;
            byte[] key = ByteBuffer.allocate(Integer.BYTES).putInt(partition).array();
            source = new TopicPartition(topic, ChangePartitioner.partition(key, Stack.PARTITIONS));
            consumer.assign(List.of(source));
            Patience.get("the end of " + source, () -> consumer.position(source));
        }

        @Override
        public int rows() throws IOException {
            long end = consumer.endOffsets(List.of(source)).get(source);
            while (consumer.position(source) < end) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(5))) {
                    byte[] key = record.key();
                    Decoder columns = DecoderFactory.get()
                            .binaryDecoder(key, WireFormat.PREFIX_BYTES, key.length - WireFormat.PREFIX_BYTES, null);
                    if (nextColumn(columns) == partition) {
                        rows.add(nextColumn(columns));
                    }
                }
            }
            return rows.size();
        }

        /** Each is a union with null, which the ledger never has. */
        private static int nextColumn(Decoder key) throws IOException {
            key.readIndex();
            return key.readInt();
        }

        @Override
        public void close() {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }

        @Override
        public String toString() {
            return source.topic();
        }
    }
}
