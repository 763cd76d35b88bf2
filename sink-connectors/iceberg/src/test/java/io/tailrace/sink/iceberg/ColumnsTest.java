package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;

class ColumnsTest extends LakeFixture {
    private static Events table(long definedAt, SchemaBuilder key) {
        return new Events("shop", "t").key("id", key, definedAt);
    }

    private static Events byId() {
        return table(1, Cql.type("int"));
    }

    @Test
    void everyTypeIsHeldExactlyAlsoInTheKeyAndAfterACompaction() throws Exception {
        broker.create(TOPIC, 1);
        UUID uuid = UUID.randomUUID();
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("text", "é\0😀");
        values.put("tinyint", (byte) -128);
        values.put("bigint", Long.MIN_VALUE);
        values.put("decimal", new BigDecimal("1.10E+400"));
        values.put("double", -0.0);
        values.put("blob", ByteBuffer.wrap(new byte[] {0, -1}));
        values.put("uuid", uuid.toString());
        values.put("timestamp", Cql.timestamp("1066-10-14T09:00:00.001Z"));
        values.put("date", Cql.date("-4000-01-31"));
        values.put("time", 86_399_999_999_999L);
        values.put("duration", List.of(1, 2, 3L));
        Events all = new Events("shop", "t");
        values.keySet().forEach(type -> all.key(type, type));
        all.column("nested", Cql.map(Cql.type("int"), Cql.list(Cql.type("text"))), 1)
                .column("udt", Cql.udt(Cql.type("float"), Cql.tuple(Cql.type("boolean"))), 1);
        Function<String, Object[]> row = text -> Stream.concat(
                        values.values().stream(),
                        Stream.of(Map.of(5, Arrays.asList(text, null)), List.of(Float.NaN, List.of(true))))
                .toArray();
        broker.append(all.upsert(1, row.apply("first")));
        startAndSettle().close();

        // A new task has only the table to find the key in.
        broker.append(all.upsert(2, row.apply("second")));
        Connector connector = startAndSettle();
        connector.runUntil(() -> assertThat(files())
                .singleElement()
                .matches(file -> file.deletes().isEmpty()));

        Record held = records().get(0);
        assertThat(held.getField("blob")).isEqualTo(values.get("blob"));
        held.setField("blob", "");
        assertThat(texts(List.of(held)))
                .containsExactly(
                        "é\0😀|-128|-9223372036854775808|1.10E+400|-0.0||" + uuid
                                + "|1066-10-14T09:00:00.001Z|-4000-01-31|86399999999999|Record(1, 2, 3)|{5=[second, null]}|Record(NaN, Record(true))");
        SinkEvent event = new SinkEventReader().read(all.upsert(2, row.apply("second")));
        try (TargetReader reader = new IcebergSinkConnector().reader(settings)) {
            RowComparison found = reader.compare(List.of(event)).get(0);
            assertThat(found.differing()).isEmpty();
            assertThat(reader.keyAt(event, found.addresses().get(0))).contains(event.keyParts());
        }
    }

    @Test
    void columnsAreAddedDroppedAndAddedAgainWhateverOrderTheirEventsComeIn() {
        Events first = byId().column("a", "text").column("b", "int");
        Events last = byId().column("b", Cql.type("text"), 30)
                .column("c", Cql.type("int"), 10)
                .dropped("b", 20);
        Events withoutA = byId().column("b", Cql.type("text"), 30)
                .column("c", Cql.type("int"), 10)
                .dropped("a", 40);
        broker.append(first.upsert(1, 1, "a1", 1));
        Connector connector = startAndSettle();

        broker.append(last.upsert(2, 2, "b2", 2));
        settle(connector);
        broker.append(first.upsert(3, 3, "a3", 3));
        settle(connector);
        assertThat(columns()).containsExactly("id", "a", "b", "c");
        assertThat(rows()).containsExactlyInAnyOrder("1|a1|null|null", "2|null|b2|2", "3|a3|null|null");

        broker.append(withoutA.upsert(4, 1, "b1", 1));
        settle(connector);
        broker.append(first.upsert(5, 4, "late", 4));
        settle(connector);
        assertThat(rows()).containsExactlyInAnyOrder("1|b1|1", "2|b2|2", "3|null|null", "4|null|null");
    }

    @Test
    void aRenamedKeyAndAGrownUserTypeKeepTheirRows() {
        broker.append(byId().key("at", Cql.udt(Cql.type("int")), 1)
                .column("v", "text")
                .upsert(1, 1, List.of(5), "old"));
        startAndSettle().close();

        Events altered = new Events("shop", "t")
                .key("renamed", Cql.type("int"), 9)
                .key("at", Cql.udt(Cql.type("int"), Cql.type("text")), 9)
                .column("v", "text");

        broker.append(altered.upsert(2, 2, List.of(5, "x"), "other"));
        startAndSettle();

        assertThat(columns()).containsExactly("renamed", "at", "v");
        assertThat(rows()).containsExactlyInAnyOrder("1|Record(5, null)|old", "2|Record(5, x)|other");
    }

    @Test
    void partitionKeysThatOnlyTheirBytesTellApartStayTwoRows() {
        Events doubles = table(1, Cql.type("double")).column("v", "text");
        double otherNaN = Double.longBitsToDouble(0xfff8000000000000L);
        broker.append(doubles.upsert(1, Double.NaN, "usual"), doubles.upsert(1, otherNaN, "other"));
        startAndSettle().close();
        assertThat(rows()).hasSize(2);

        broker.append(doubles.tombstone(2, otherNaN));
        startAndSettle();

        assertThat(rows()).containsExactly("NaN|usual|null");
    }

    @Test
    void aTableThatIsMadeAgainWithAnotherKeyTakesItsPlace() {
        Events old = byId().column("v", "text");
        IntStream.range(0, 8).forEach(id -> broker.append(old.upsert(1, id, "old")));
        Connector connector = startAndSettle();

        broker.append(
                table(50, Cql.type("text")).column("w", Cql.type("int"), 50).upsert(3, "1", 7));
        IntStream.range(0, 8).forEach(id -> broker.append(old.tombstone(2, id)));
        settle(connector);

        assertThat(columns()).containsExactly("id", "w");
        assertThat(rows()).containsExactly("1|7");
    }

    @Test
    void namesThatAReaderWouldTakeForOneGetTwoFields() {
        broker.append(byId().column("price", Cql.udt(Cql.type("int")), 1)
                .column("price.part 1", "text")
                .column("A b", "int")
                .column("a b", "int")
                .upsert(1, 1, List.of(2), "x", 3, 4));

        startAndSettle();

        assertThat(columns())
                .satisfiesExactly(
                        name -> assertThat(name).isEqualTo("id"),
                        name -> assertThat(name).isEqualTo("price"),
                        name -> assertThat(name).matches("price.part 1__\\d+"),
                        name -> assertThat(name).matches("A b__\\d+"),
                        name -> assertThat(name).isEqualTo("a b"));
        assertThat(rows()).containsExactly("1|Record(2)|x|3|4");
    }

    @Test
    void aRowMovesBetweenPartitionsAndOutlastsTheirColumn() {
        settings.put("partition.by.shop.t", "days(at), bucket(2, id)");
        Events timed = byId().column("at", "timestamp");
        broker.append(timed.upsert(1, 1, Cql.timestamp("2026-01-01T00:00:00Z")), timed.upsert(1, 2, null));
        Connector connector = startAndSettle();
        broker.append(timed.upsert(2, 1, Cql.timestamp("2026-01-02T00:00:00Z")));
        settle(connector);
        assertThat(table().spec().fields())
                .extracting(field -> field.transform().toString())
                .containsExactly("day", "bucket[2]");
        assertThat(rows()).containsExactlyInAnyOrder("1|2026-01-02T00:00Z", "2|null");

        broker.append(
                byId().column("at", Cql.type("text"), 20).dropped("at", 10).upsert(3, 1, "text now"));
        connector.runUntil(() -> assertThat(connector.note(TOPIC).blocked()).contains("partition.by.shop.t"));
        connector.close();
        settings.put("partition.by.shop.t", "at");
        startAndSettle();
        assertThat(records())
                .extracting(row -> row.getField("id") + "|" + row.getField("at"))
                .containsExactlyInAnyOrder("1|text now", "2|null");
    }
}
