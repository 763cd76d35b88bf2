package io.tailrace.sink.common.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Events;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnListCheckTest {
    private final Broker broker = new Broker();
    private final MemoryTarget target = new MemoryTarget();
    private final Map<String, String> settings = new HashMap<>(Map.of(
            "name", "sink",
            "transforms", "flat,less",
            "transforms.flat.type", "io.tailrace.smt.Unwrap",
            "transforms.less.type", "org.apache.kafka.connect.transforms.ReplaceField$Value"));
    private Connector sink;

    @AfterEach
    void stop() {
        sink.kill();
    }

    @ParameterizedTest
    @CsvSource({
        "ReplaceField, exclude, emial, email",
        "ReplaceField, exclude, Email, email",
        "ReplaceField, exclude, phone, phone_number",
        "ReplaceField, include, emial, email",
        "MaskField, fields, e_mail, email"
    })
    void aTableWithALookalikeOfAnUnknownNameIsNotWritten(String type, String list, String name, String column) {
        settings.put("transforms.less.type", "org.apache.kafka.connect.transforms." + type + "$Value");
        settings.put("transforms.less." + list, name);
        add(table("users", column), column);
        add(table("orders", "total"), "total");

        start();

        sink.runFor(Duration.ofSeconds(30));
        assertThat(sink.note("cdc-rows.k.users").blocked()).contains("transforms.less." + list, name, column);
        assertThat(target.rows("k.users")).isEmpty();
        assertThat(target.rows("k.orders")).hasSize(1);
    }

    @Test
    void aNameThatOneTableHasHadIsRightForAllAndStaysSo() {
        settings.put("transforms.less.exclude", "cost");
        add(table("servers", "host"), "host");
        add(table("products", "title"), "title,cost");
        start();
        sink.settle();
        sink.close();

        add(table("articles", "post"), "post");
        start();
        sink.settle();

        assertThat(List.of("k.servers", "k.articles"))
                .allMatch(table -> target.rows(table).size() == 1);
    }

    @Test
    void aColumnThatWasAddedAfterItsLookalikeIsFoundInTheSameBatch() {
        settings.put("transforms.less.exclude", "email");
        add(table("users", "email_opt_in"), 1, "email_opt_in");
        add(table("users", "email_opt_in"), 2, "email_opt_in,email");

        start();

        sink.runFor(Duration.ofSeconds(30));
        assertThat(target.rows("k.users")).hasSize(2);
    }

    @Test
    void aFieldThatUnwrapHasAddedIsNoMisspelling() {
        settings.put("transforms.less.include", "id,__op");
        add(table("users", "shop"), "shop");

        start();

        sink.runFor(Duration.ofSeconds(30));
        assertThat(target.rows("k.users")).hasSize(1);
    }

    @Test
    void afterAnotherUnwrapperTheRemedyIsUnwrap() {
        settings.put("transforms.flat.type", "io.debezium.transforms.ExtractNewRecordState");
        settings.put("transforms.less.exclude", "escaped2");
        broker.create("cdc-rows.k.users", 1);
        broker.append(Events.unwrapped(table("users", "name").upsert(1, 1, "value"), false));

        start();

        sink.runFor(Duration.ofSeconds(30));
        assertThat(sink.note("cdc-rows.k.users").blocked()).contains("io.tailrace.smt.Unwrap");
    }

    @Test
    void aDroppedColumnIsNoMisspelling() {
        settings.put("transforms.less.exclude", "email");
        add(table("users", "emails").dropped("email", 1), "emails");

        start();

        sink.settle();
        assertThat(target.rows("k.users")).hasSize(1);
    }

    @Test
    void aTableThatThePredicateLeavesOutIsNotChecked() {
        settings.putAll(Map.of(
                "transforms.less.exclude", "cost",
                "transforms.less.predicate", "some",
                "predicates.some.type", "org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
                "predicates.some.pattern", ".*products"));
        add(table("servers", "host"), "host");

        start();

        sink.settle();
        assertThat(target.rows("k.servers")).hasSize(1);
    }

    private void start() {
        sink = new Connector(broker, target::newTask, settings);
    }

    private static Events table(String name, String column) {
        return new Events("k", name).key("id", "int").column(column, "text");
    }

    private void add(Events table, String columns) {
        add(table, 1, columns);
    }

    /** @param columns that Unwrap has seen, besides the key */
    private void add(Events table, int id, String columns) {
        SinkRecord flat = Events.unwrapped(table.upsert(1, id, "value"), false);
        SchemaBuilder schema = SchemaBuilder.struct()
                .parameters(flat.valueSchema().parameters())
                .parameter("cql.columns", "id," + columns);
        flat.valueSchema().fields().forEach(field -> schema.field(field.name(), field.schema()));
        Struct row = new Struct(schema.build());
        flat.valueSchema().fields().forEach(field -> row.put(field.name(), ((Struct) flat.value()).get(field)));
        if (id == 1) {
            broker.create(flat.topic(), 1);
        }
        broker.append(flat.newRecord(flat.topic(), 0, flat.keySchema(), flat.key(), row.schema(), row, null));
    }
}
