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
import io.tailrace.events.encoding.Subject;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.smt.select.Selection;
import io.tailrace.smt.select.SelectionRules;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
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
    private final Subject values;
    private final List<Selection> selections;
    private final SinkEventReader reader = new SinkEventReader();

    public SinkEvents(SchemaRegistry real, String topic, TableDefinition table) {
        SchemaRegistry registry = new ScratchRegistry(real);
        this.topic = topic;
        this.table = table;
        this.writer = new RowWriter(registry, "", topic, table);
        this.decoder = new ConnectDecoder(registry);
        this.values = new Subject(real, topic + "-value");
        this.selections = List.of();
    }

    private SinkEvents(SinkEvents plain, List<SelectionRules> rules) {
        this.topic = plain.topic;
        this.table = plain.table;
        this.writer = plain.writer;
        this.decoder = plain.decoder;
        this.values = plain.values;
        this.selections = rules.stream()
                .map(each -> new Selection(each, unused -> definitions(plain)))
                .toList();
    }

    private static List<TableDefinition> definitions(SinkEvents plain) {
        return Stream.concat(plain.values.definitions().stream(), Stream.of(plain.table))
                .toList();
    }

    /** As one sink gets them. Its methods throw Connect's {@code DataException} if that sink's selection does not fit the table. */
    public SinkEvents selectedFor(VerifiedSink sink) {
        List<SelectionRules> rules = sink.selections().stream()
                .filter(each -> each.tables().matcher(table.name().toString()).matches())
                .toList();
        return rules.isEmpty() ? this : new SinkEvents(this, rules);
    }

    /** Whether a change to a row's values can make it come or go. */
    public boolean isSelective() {
        return !selections.isEmpty();
    }

    /** Whether a key in the sink does not lead back to the row. */
    public boolean hashesKey() {
        SinkRecord record = record(emptyKey(), null);
        return selections.stream().anyMatch(selection -> selection.hashesKeyOf(record));
    }

    /** A delete if the row is not selected. */
    public SinkEvent present(RowImage row) {
        SinkRecord record = record(null, row);
        for (Selection selection : selections) {
            if (!selection.selects(record)) {
                return absent(row.keyOnly());
            }
            record = selection.project(record);
        }
        return reader.read(record);
    }

    public SinkEvent absent(RowImage key) {
        SinkRecord record = record(key, null);
        for (Selection selection : selections) {
            record = selection.project(record);
        }
        return reader.read(record);
    }

    /** An event that only stands for the table's names and types. */
    public SinkEvent example() {
        return absent(emptyKey());
    }

    private RowImage emptyKey() {
        int parts = table.columns(Column.Kind.PARTITION_KEY).size();
        return new RowImage(PartitionKey.of(Collections.nCopies(parts, ByteString.EMPTY)), null, Map.of());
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

    private SinkRecord record(@Nullable RowImage before, @Nullable RowImage after) {
        EncodedRecord record = writer.write(new RowEvent(before, after, Cause.REPAIR, 0), 0, 0);
        SchemaAndValue key = decoder.read(topic, record.key());
        SchemaAndValue value = decoder.read(topic, record.value());
        return new SinkRecord(topic, 0, key.schema(), key.value(), value.schema(), value.value(), 0);
    }
}
