package io.tailrace.verifier.sinks;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.avro.ConnectDecoder;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.Cause;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Gives a row of the source the form in which a sink would get it, by the code that the pipeline runs. */
public final class SinkEvents {
    private final String topic;
    private final TableDefinition table;
    private final RowWriter writer;
    private final ConnectDecoder decoder;
    private final SinkEventReader reader = new SinkEventReader();

    public SinkEvents(SchemaRegistry real, String topic, TableDefinition table) {
        SchemaRegistry registry = new ScratchRegistry(real);
        this.topic = topic;
        this.table = table;
        this.writer = new RowWriter(registry, "", topic, table);
        this.decoder = new ConnectDecoder(registry);
    }

    public SinkEvent present(RowImage row) {
        return event(null, row);
    }

    public SinkEvent absent(RowImage key) {
        return event(key, null);
    }

    /** An event that only stands for the table's names and types. */
    public SinkEvent example() {
        int parts = table.columns(Column.Kind.PARTITION_KEY).size();
        return absent(new RowImage(PartitionKey.of(Collections.nCopies(parts, ByteString.EMPTY)), null, Map.of()));
    }

    /** Equal to {@link #idOfRecord} for the row's records. */
    public ByteString idOf(RowImage row) {
        return idOfRecord(writer.keyOf(row));
    }

    /** Without the schema's id, which the registry may not have given out yet. */
    public static ByteString idOfRecord(byte[] key) {
        return ByteString.wrap(Arrays.copyOfRange(key, Math.min(key.length, WireFormat.PREFIX_BYTES), key.length));
    }

    /** The key as a JSON object. */
    public String describe(RowImage key) {
        SinkEvent event = absent(key.keyOnly());
        StringJoiner json = new StringJoiner(",", "{", "}");
        for (Field field : event.key().schema().fields()) {
            json.add(new TextNode(event.shape().key().get(field.index()).name()) + ":"
                    + CanonicalJson.ofKeyPart(field.schema(), event.key().get(field)));
        }
        return json.toString();
    }

    private SinkEvent event(@Nullable RowImage before, @Nullable RowImage after) {
        EncodedRecord record = writer.write(new RowEvent(before, after, Cause.REPAIR, 0), 0, 0);
        SchemaAndValue key = decoder.read(topic, record.key());
        SchemaAndValue value = decoder.read(topic, record.value());
        return reader.read(new SinkRecord(topic, 0, key.schema(), key.value(), value.schema(), value.value(), 0));
    }
}
