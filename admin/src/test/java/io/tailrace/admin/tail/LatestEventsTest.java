package io.tailrace.admin.tail;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class LatestEventsTest {
    private static final Schema ROW = SchemaBuilder.record("Row")
            .fields()
            .requiredString("id")
            .requiredString("text")
            .requiredString("card")
            .endRecord();
    private static final Schema SOURCE =
            SchemaBuilder.record("Source").fields().requiredString("cause").endRecord();

    private static GenericRecord row(String text, String card) {
        return new GenericRecordBuilder(ROW)
                .set("id", "1")
                .set("text", text)
                .set("card", card)
                .build();
    }

    @Test
    void aColumnThatWasMaskedLaterIsHiddenInOlderEventsAndALongValueIsCutAfterItIsCompared() {
        List<Column> columns = List.of(
                new Column("id", NativeType.TEXT, Column.Kind.PARTITION_KEY, 0, false, 1),
                new Column("text", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1),
                new Column("card", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1));
        TableDefinition table = new TableDefinition(
                new TableName("a", "b"), UUID.randomUUID(), columns, List.of(), Set.of("card"), 0, 1);
        Schema envelope = Schema.createRecord(
                "Envelope",
                null,
                null,
                false,
                List.of(
                        new Schema.Field("before", ROW),
                        new Schema.Field("after", ROW),
                        new Schema.Field("source", SOURCE),
                        new Schema.Field("op", Schema.create(Schema.Type.STRING))));
        String start = "x".repeat(5000);
        GenericRecord event = new GenericRecordBuilder(envelope)
                .set("before", row(start + "1", "hush"))
                .set("after", row(start + "2", "hush too"))
                .set(
                        "source",
                        new GenericRecordBuilder(SOURCE).set("cause", "write").build())
                .set("op", "u")
                .build();

        LatestEvents.Entry entry = LatestEvents.entry(new ConsumerRecord<>("t", 0, 0, "", ""), event, table);

        assertThat(entry.changed()).containsExactly("text");
        assertThat(entry.toString()).doesNotContain("hush", "card").hasSizeLessThan(3000);
    }
}
