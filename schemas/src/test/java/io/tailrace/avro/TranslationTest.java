package io.tailrace.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;

/** Avro's own reader and writer stand between ours, so that two matching mistakes cannot pass. */
class TranslationTest {
    @Test
    void everyConnectTypeComesBackWithItsSchema() throws IOException {
        Schema point = point().parameter("cql.name", "one").build();
        Schema otherPoint = point().parameter("cql.name", "two").optional().build();
        SchemaBuilder builder = SchemaBuilder.struct().name("a.Row").version(3).doc("A row");
        Object[][] fields = {
            {Schema.INT8_SCHEMA, Byte.MIN_VALUE},
            {SchemaBuilder.int16().defaultValue((short) 5).build(), Short.MAX_VALUE},
            {Schema.OPTIONAL_INT32_SCHEMA, null},
            {Schema.INT64_SCHEMA, Long.MIN_VALUE},
            {Schema.FLOAT32_SCHEMA, Float.NaN},
            {Schema.FLOAT64_SCHEMA, -0.0},
            {Schema.BOOLEAN_SCHEMA, true},
            {SchemaBuilder.string().name("io.debezium.data.Uuid").build(), "日本🙂"},
            {Schema.BYTES_SCHEMA, ByteBuffer.wrap(new byte[] {0, -1})},
            {Decimal.schema(2), new BigDecimal("-1.50")},
            {Date.SCHEMA, Date.toLogical(Date.SCHEMA, Integer.MIN_VALUE)},
            {Time.SCHEMA, Time.toLogical(Time.SCHEMA, 1)},
            {Timestamp.SCHEMA, Timestamp.toLogical(Timestamp.SCHEMA, Long.MAX_VALUE)},
            {SchemaBuilder.array(Schema.OPTIONAL_INT32_SCHEMA).build(), Arrays.asList(1, null)},
            {SchemaBuilder.map(Schema.STRING_SCHEMA, point).build(), Map.of("a", new Struct(point).put("x", 1))},
            {SchemaBuilder.map(point, Schema.INT8_SCHEMA).build(), Map.of(new Struct(point).put("x", 2), (byte) 1)},
            {SchemaBuilder.map(otherPoint, Schema.INT32_SCHEMA).build(), Collections.singletonMap(null, 1)}
        };
        for (int i = 0; i < fields.length; i++) {
            builder.field("f" + i, (Schema) fields[i][0]);
        }
        Struct row = new Struct(builder.build());
        for (int i = 0; i < fields.length; i++) {
            row.put("f" + i, fields[i][1]);
        }

        Struct back = toConnect(toAvro(row));

        assertThat(back.schema()).isEqualTo(row.schema());
        assertThat(back).isEqualTo(row);
    }

    @Test
    void nullIsNeverReplacedByADefault() throws IOException {
        Schema schema = SchemaBuilder.struct()
                .field("n", SchemaBuilder.int32().optional().defaultValue(7).build())
                .build();
        String theirs = "[{'name':'n','type':['int','null'],'default':7}]";

        assertThat(toAvro(new Struct(schema)).get("n")).isNull();
        assertThat(toConnect(parse(theirs, "{'n':null}")).get("n")).isNull();
    }

    @Test
    void readsWhatOnlyAvroHas() throws IOException {
        String fields = """
                [{'name':'e','type':{'type':'enum','name':'E','symbols':['A','B']}},
                 {'name':'f','type':{'type':'fixed','name':'F','size':1,'logicalType':'decimal','precision':2,'scale':1}},
                 {'name':'u','type':['null','int','string']},
                 {'name':'n','type':'null'}]""";

        Struct row = toConnect(parse(fields, "{'e':'B','f':'A','u':{'string':'s'},'n':null}"));

        assertThat(List.of(row.get("e"), row.get("f"), row.getStruct("u").get("string")))
                .containsExactly("B", new BigDecimal("6.5"), "s");
    }

    @Test
    void refusesARecordThatContainsItself() {
        assertThatThrownBy(() -> toConnect(parse("[{'name':'next','type':['null','R']}]", "{'next':null}")))
                .hasMessageContaining("contains itself");
    }

    @Test
    void scrubsInvalidNamesOnlyWhenAsked() {
        Schema schema = SchemaBuilder.struct()
                .name("cdc-rows.Key")
                .field("2 fa", Schema.INT32_SCHEMA)
                .build();

        assertThatThrownBy(() -> ConnectToAvro.of(schema, false)).hasMessageContaining("scrub.invalid.names");
        assertThat(ConnectToAvro.of(schema, true).getFullName()).isEqualTo("cdc_rows.Key");
        assertThat(ConnectToAvro.of(schema, true).getFields().get(0).name()).isEqualTo("x2_fa");
    }

    private static SchemaBuilder point() {
        return SchemaBuilder.struct().name("a.Point").field("x", Schema.INT32_SCHEMA);
    }

    private static GenericRecord parse(String fields, String json) throws IOException {
        var schema = new org.apache.avro.Schema.Parser()
                .parse(("{'type':'record','name':'R','fields':" + fields + "}").replace('\'', '"'));
        return new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
    }

    private static GenericRecord toAvro(Struct row) throws IOException {
        var schema = new org.apache.avro.Schema.Parser()
                .parse(ConnectToAvro.of(row.schema(), false).toString());
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ConnectValueWriter.writeRequired(EncoderFactory.get().directBinaryEncoder(out, null), row.schema(), row);
        return new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(out.toByteArray(), null));
    }

    private static Struct toConnect(GenericRecord record) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(record.getSchema())
                .write(record, EncoderFactory.get().directBinaryEncoder(out, null));
        return (Struct) ConnectValueReader.of(record.getSchema(), AvroToConnect.of(record.getSchema()))
                .read(DecoderFactory.get().binaryDecoder(out.toByteArray(), null));
    }
}
