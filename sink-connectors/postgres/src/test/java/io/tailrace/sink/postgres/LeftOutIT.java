package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns that are to stay out of Postgres do. */
class LeftOutIT extends PostgresTestBase {
    private final Events open = events().key("k", "int").column("card", "text");
    private final Events masked = events().key("k", "int");
    private final Map<String, String> fixed = settings("add.columns", "false");

    @ParameterizedTest
    @CsvSource({"mode, history", "mode, soft-delete", "truncate.enabled, false"})
    void aColumnThatLeavesCaptureIsErasedFromKeptRowsUntilItReturns(String setting, String value) {
        Map<String, String> settings = settings(setting, value);
        SinkRecord[] early = {open.upsert(1, 1, "secret"), open.upsert(2, 2, "secret")};
        write(settings, early);

        write(settings, excluding("card", masked.upsert(3, 2)));
        assertThat(rows("card")).containsOnly("null");
        write(settings, early);
        assertThat(rows("card")).containsOnly("null");

        write(settings, open.upsert(4, 2, "shown"));
        write(settings, excluding("card", masked.upsert(3, 2)));
        write(settings, early);
        assertThat(rows("k, card")).contains("1|secret", "2|shown");
    }

    @Test
    void anExclusionThatIsOlderThanAValueErasesNothing() {
        Map<String, String> history = settings("mode", "history");
        write(history, open.upsert(5, 1, "shown"));

        write(history, excluding("card", masked.upsert(3, 2)));

        assertThat(rows("k, card")).containsExactly("1|shown", "2|null");
    }

    @Test
    void withoutAddColumnsADroppedColumnStaysDroppedAndANewOneStaysOut() {
        Events wide = events().key("k", "int").column("card", "text").column("v", "int");
        write(fixed, wide.tombstone(1, 1));
        write(fixed, wide.upsert(2, 1, "secret", 1));
        sql("ALTER TABLE " + table + " DROP card");

        write(fixed, wide.upsert(3, 1, "secret", 2));
        write(
                fixed,
                events().key("k", "int")
                        .column("card", type("blob"), 2)
                        .column("v", type("text"), 2)
                        .column("more", "int")
                        .upsert(4, 1, new byte[1], "retyped", 1));
        assertThat(columns()).containsExactly("k|integer", "v|text");

        sql("DROP TABLE " + table);
        write(fixed, open.upsert(1, 1, "secret"));
        assertThat(columns()).containsExactly("k|integer", "v|text");

        write(
                fixed,
                events().key("k", type("text"), 9)
                        .column("card", type("text"), 9)
                        .upsert(5, "a", "secret"));
        assertThat(columns()).containsExactly("k|text");
    }

    @Test
    void aColumnThatWasDroppedFromAnIdleTableStaysOutWhenTheTableIsMadeAgain() {
        SinkRecord row = open.upsert(1, 1, "secret");
        write(fixed, row);
        sql("ALTER TABLE " + table + " DROP card");
        try (TargetStore store = new PostgresStore(new PostgresSettings(fixed))) {
            assertThat(store.incarnation(store.placeOf(read(row).get(0)))).isNotNull();
        }

        sql("DROP TABLE " + table);
        write(fixed, row);

        assertThat(columns()).containsExactly("k|integer");
    }

    private static SinkRecord excluding(String column, SinkRecord record) {
        Struct envelope = (Struct) record.value();
        SchemaBuilder schema = SchemaBuilder.struct()
                .name(envelope.schema().name())
                .parameters(envelope.schema().parameters())
                .parameter(CqlParameters.EXCLUDED, "[\"" + column + "\"]");
        envelope.schema().fields().forEach(field -> schema.field(field.name(), field.schema()));
        Struct copy = new Struct(schema.build());
        envelope.schema().fields().forEach(field -> copy.put(field.name(), envelope.get(field)));
        return record.newRecord(record.topic(), 0, record.keySchema(), record.key(), copy.schema(), copy, null);
    }
}
