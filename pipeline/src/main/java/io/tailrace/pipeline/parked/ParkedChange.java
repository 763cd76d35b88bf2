package io.tailrace.pipeline.parked;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.pipeline.topics.TopicNames;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** What the reconciler and the ScyllaDB connector park: a change record's partition, topic, key and value. */
public final class ParkedChange {
    private static final byte VERSION = 1;

    private ParkedChange() {}

    /** The records that park a change record, for the reconciler to forward in its transaction. */
    public static List<ProducerRecord<byte[], byte[]>> records(
            TopicNames names, int partitions, ConsumerRecord<byte[], byte[]> change, String reason, Instant time) {
        Matcher table = names.changePattern().matcher(change.topic());
        boolean known = table.matches();
        String origin = change.topic() + "/" + change.partition() + "/" + change.offset();
        return new Parked(
                        Parked.Stage.RECONCILER,
                        reason,
                        known ? table.group(1) : "",
                        known ? table.group(2) : "",
                        origin,
                        time)
                .records(
                        names,
                        partitions,
                        payload(new ProducerRecord<>(
                                change.topic(), change.partition(), change.key(), change.value())));
    }

    public static byte[] payload(ProducerRecord<byte[], byte[]> change) {
        byte[] topic = change.topic().getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(5 + size(topic) + size(change.key()) + size(change.value()));
        out.put(VERSION).putInt(change.partition());
        put(out, topic);
        put(out, change.key());
        put(out, change.value());
        return out.array();
    }

    /** The original record. Producing it again is harmless, because the merge is idempotent. */
    public static ProducerRecord<byte[], byte[]> original(byte[] payload) {
        if (payload.length == 0) {
            throw new IllegalArgumentException("It holds no change. Resync its table, and discard it.");
        }
        ByteBuffer in = ByteBuffer.wrap(payload);
        if (in.get() != VERSION) {
            throw new IllegalArgumentException(
                    "A newer release parked this change, in version " + payload[0] + ". Upgrade Tailrace here.");
        }
        int partition = in.getInt();
        String topic = new String(Objects.requireNonNull(get(in)), UTF_8);
        byte[] key = get(in);
        return new ProducerRecord<>(topic, partition, key, get(in));
    }

    private static int size(byte @Nullable [] bytes) {
        return Integer.BYTES + (bytes == null ? 0 : bytes.length);
    }

    private static void put(ByteBuffer out, byte @Nullable [] bytes) {
        if (bytes == null) {
            out.putInt(-1);
        } else {
            out.putInt(bytes.length).put(bytes);
        }
    }

    private static byte @Nullable [] get(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0) {
            return null;
        }
        if (length > in.remaining()) {
            throw new IllegalArgumentException("The parked change is cut short.");
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
