package io.tailrace.avro;

import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.common.cache.SynchronizedCache;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Reads Avro in Confluent's wire format as Connect data. It throws what its registry throws. */
public final class ConnectDecoder {
    private record Reading(Schema schema, ConnectValueReader reader, boolean rawBytes) {}

    private final Cache<Integer, Reading> readings =
            new SynchronizedCache<>(new LRUCache<>(AvroConverter.CACHED_SCHEMAS));
    private final SchemaRegistry registry;

    public ConnectDecoder(SchemaRegistry registry) {
        this.registry = registry;
    }

    public SchemaAndValue read(String topic, byte[] bytes) {
        int id = WireFormat.schemaId(bytes);
        Reading reading = reading(id);
        return new SchemaAndValue(reading.schema(), decode(topic, id, reading, bytes));
    }

    private Reading reading(int id) {
        Reading reading = readings.get(id);
        if (reading == null) {
            org.apache.avro.Schema avro = registry.schema(id);
            Schema connect = AvroToConnect.of(avro);
            // Confluent writes a top-level bytes value without its length.
            boolean rawBytes = avro.getType() == org.apache.avro.Schema.Type.BYTES;
            reading = new Reading(connect, ConnectValueReader.of(avro, connect), rawBytes);
            readings.put(id, reading);
        }
        return reading;
    }

    private static @Nullable Object decode(String topic, int id, Reading reading, byte[] bytes) {
        int start = WireFormat.PREFIX_BYTES;
        if (reading.rawBytes()) {
            return ConnectValueReader.fromBytes(reading.schema(), Arrays.copyOfRange(bytes, start, bytes.length));
        }
        try {
            BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null);
            Object value = reading.reader().read(in);
            if (!in.isEnd()) {
                throw new IOException("Bytes are left over");
            }
            return value;
        } catch (IOException | RuntimeException e) {
            // The cause may quote what it read, so only its kind is passed on.
            throw new DataException("A record of topic " + topic + " does not fit its schema, " + id + " ("
                    + e.getClass().getSimpleName() + "). It is damaged, or was written with another registry.");
        }
    }
}
