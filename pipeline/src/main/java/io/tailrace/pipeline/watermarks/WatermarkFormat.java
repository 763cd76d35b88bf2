package io.tailrace.pipeline.watermarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.tables.TableName;
import io.tailrace.events.encoding.AvroOut;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Watermarks as Avro, in the registry's wire format. The value starts with its version, and a version only ever gains fields at
 * its end. So reading needs no registry.
 */
public final class WatermarkFormat {
    private static final int VERSION = 1;
    private static final int MAX_TEXT_BYTES = 1024;

    private static final Schema KEY = new Schema.Parser().parse("""
            {"type": "record", "name": "WatermarkKey", "namespace": "io.tailrace", "fields": [
              {"name": "topic", "type": "string"},
              {"name": "partition", "type": "int"},
              {"name": "task", "type": "int"}]}
            """);

    private static final Schema VALUE = new Schema.Parser().parse("""
            {"type": "record", "name": "Watermark", "namespace": "io.tailrace", "fields": [
              {"name": "version", "type": "int"},
              {"name": "keyspace", "type": "string"},
              {"name": "table", "type": "string"},
              {"name": "topic_id", "type": "string"},
              {"name": "watermark", "type": {"type": "long", "logicalType": "timestamp-millis"}},
              {"name": "offset", "type": "long"},
              {"name": "writers", "type": "int"},
              {"name": "withheld", "type": "long"},
              {"name": "clock", "type": "long"}]}
            """);

    private final AvroOut out = new AvroOut();
    private final int keyId;
    private final int valueId;

    /** Registers the schemas. The instance is for one thread. */
    public WatermarkFormat(SchemaRegistry registry, String topic) {
        keyId = registry.registerAnew(topic + "-key", KEY);
        valueId = registry.registerAnew(topic + "-value", VALUE);
    }

    public byte[] key(Watermark.Key key) {
        return out.write(keyId, avro -> {
            avro.writeString(key.topic());
            avro.writeInt(key.partition());
            avro.writeInt(key.task());
        });
    }

    public byte[] value(Watermark mark) {
        return out.write(valueId, avro -> {
            avro.writeInt(VERSION);
            avro.writeString(mark.table().keyspace());
            avro.writeString(mark.table().table());
            avro.writeString(mark.topicId());
            avro.writeLong(mark.time());
            avro.writeLong(mark.offset());
            avro.writeInt(mark.writers());
            avro.writeLong(mark.withheld());
            avro.writeLong(mark.clock());
        });
    }

    static Watermark.Key readKey(byte[] bytes) throws IOException {
        Decoder in = decoder(bytes);
        return new Watermark.Key(text(in), in.readInt(), in.readInt());
    }

    /** @throws SetupException if a newer release wrote it */
    static Watermark read(Watermark.Key key, byte[] value) throws IOException {
        Decoder in = decoder(value);
        int version = in.readInt();
        if (version > VERSION) {
            throw new SetupException("A watermark has version " + version + ", and this release reads version "
                    + VERSION + ". Upgrade Tailrace here.");
        }
        TableName table = new TableName(text(in), text(in));
        return new Watermark(
                key, table, text(in), in.readLong(), in.readLong(), in.readInt(), in.readLong(), in.readLong());
    }

    private static Decoder decoder(byte[] bytes) {
        var unused = WireFormat.schemaId(bytes);
        return DecoderFactory.get()
                .binaryDecoder(bytes, WireFormat.PREFIX_BYTES, bytes.length - WireFormat.PREFIX_BYTES, null);
    }

    /** Avro's own reader would allocate whatever length a foreign record claims. */
    private static String text(Decoder in) throws IOException {
        long length = in.readLong();
        if (length < 0 || length > MAX_TEXT_BYTES) {
            throw new IOException("A name has " + length + " bytes");
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return new String(bytes, UTF_8);
    }
}
