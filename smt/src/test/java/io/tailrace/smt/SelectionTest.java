package io.tailrace.smt;

import static io.tailrace.smt.Topic.image;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.smt.select.Selection;
import io.tailrace.smt.select.SelectionRules;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
    private static final String KEY = "sixteen letters!";

    private final Topic topic = new Topic("id int PARTITION_KEY", "item text", "region text");

    @AfterEach
    void close() {
        topic.close();
    }

    private static List<SinkRecord> select(Topic from, String... settings) {
        Map<String, String> map = new HashMap<>(Map.of("hash.key", KEY));
        for (int i = 0; i < settings.length; i += 2) {
            map.put(settings[i], settings[i + 1]);
        }
        Selection selection = new Selection(SelectionRules.of(map), unused -> from.definitions);
        return from.records.stream().map(selection::apply).toList();
    }

    private static String summary(SinkRecord record) {
        if (!(record.value() instanceof Struct envelope)) {
            return "tombstone " + ConnectData.header(record, "cause");
        }
        return envelope.get("op") + " "
                + Stream.of("before", "after")
                        .map(image ->
                                Records.text(envelope.schema().field(image).schema(), envelope.get(image)))
                        .collect(joining(" "));
    }

    private static Object after(SinkRecord record, String column) {
        return ((Struct) record.value()).getStruct("after").get(column);
    }

    @Test
    void aRowAppearsWhenItStartsToMatchAndGoesWhenItStopsWithNoValueOfItsOtherStates() {
        topic.row(null, image(1, "secret", "south"), Cause.WRITE);
        topic.row(image(1, "secret", "south"), image(1, "tea", "north"), Cause.WRITE);
        topic.row(image(1, "tea", "north"), image(1, "jam", "north"), Cause.WRITE);
        topic.row(image(1, "jam", "north"), image(1, "secret", null), Cause.WRITE);
        topic.row(image(1, "secret", null), null, Cause.WRITE);
        topic.row(null, image(1, "oil", "north"), Cause.SNAPSHOT);
        topic.row(image(1, "oil", "north"), null, Cause.TTL);

        assertThat(select(topic, "where", "region = 'north'", "exclude", "region"))
                .extracting(SelectionTest::summary)
                .containsExactly(
                        "tombstone unselected",
                        "c null {id=1, item=tea}",
                        "u {id=1, item=tea} {id=1, item=jam}",
                        "d {id=1, item=jam} null",
                        "tombstone unselected",
                        "tombstone unselected",
                        "r null {id=1, item=oil}",
                        "d {id=1, item=oil} null",
                        "tombstone ttl");
    }

    @ParameterizedTest
    @CsvSource({
        "delete.handling.mode=drop drop.tombstones=false",
        "delete.tombstone.handling.mode=rewrite-with-tombstone"
    })
    void aRowThatStopsMatchingBecomesATombstoneForASinkThatWantsOne(String unwrap) {
        topic.row(image(1, "tea", "north"), image(1, "tea", "south"), Cause.WRITE);

        assertThat(Records.unwrap(unwrap, select(topic, "where", "region = 'north'")))
                .extracting(Records::value)
                .containsExactly("null");
    }

    @Test
    void aSecondSelectionOfOneTableIsRefused() {
        topic.row(null, image(1, "tea", "north"), Cause.WRITE);
        topic.records.set(0, select(topic, "exclude", "region").get(0));

        assertThatThrownBy(() -> select(topic, "where", "region IS NULL"))
                .hasMessageContaining("Two Select transforms");
    }

    @Test
    void otherTablesPassUnchanged() {
        topic.row(null, image(1, "tea", "north"), Cause.WRITE);

        assertThat(select(topic, "tables", "shop.order, other.*", "exclude", "nothing"))
                .isEqualTo(topic.records);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "exclude | iten | exclude names iten, and shop.orders has no such column. Did you mean item?",
                "hash | regoin | Did you mean region?",
                "where | regoin IS NULL | Did you mean region?",
                "where | region = \"north\" | where names north",
                "exclude | id | part of the primary key",
                "hash | id | whose type int has no room for a hash",
                "where | id = '1' | which is int. Compare it with a number without quotes.",
                "where | item > 3 | Compare it with text in single quotes.",
                "where | item = id | cannot be compared with",
            })
    void rulesThatDoNotFitLetNothingThroughNotEvenATombstone(String rule, String value, String message) {
        topic.row(image(1, "tea", "north"), null, Cause.WRITE);

        assertThatThrownBy(() -> select(topic, rule, value))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(message);
        topic.records.remove(0);
        assertThatThrownBy(() -> select(topic, rule, value)).hasMessageContaining(message);
    }

    @Test
    void aColumnThatWasAddedLaterIsNullInOlderRows() {
        try (Topic older = new Topic("id int PARTITION_KEY", "item text")) {
            topic.row(older.table, null, image(1, "tea", null), Cause.WRITE);
        }
        topic.row(null, image(2, "jam", "north"), Cause.WRITE);

        assertThat(select(topic, "where", "region IS NULL", "exclude", "region"))
                .extracting(SelectionTest::summary)
                .containsExactly("c null {id=1, item=tea}", "tombstone unselected");
    }

    @Test
    void aHashIsTheValuesHmacInKeysAndRowsUnderEitherNameOfARenamedKey() {
        // printf ada@example.org | openssl dgst -sha256 -hmac 'sixteen letters!'
        String expected = "975d6685c793c0f5be38c3badf704ced4b36e82670d6898df27a5733c7f4374e";
        RowImage row = new RowImage(
                PartitionKey.of(List.of(ByteString.utf8("ada@example.org"))),
                List.of(),
                Map.of("friend", ByteString.utf8("ada@example.org")));
        try (Topic users = new Topic("email text PARTITION_KEY", "friend text");
                Topic renamed = new Topic("address text PARTITION_KEY", "friend text")) {
            users.row(null, row, Cause.WRITE);
            users.row(renamed.table, row, null, Cause.WRITE);

            for (String name : List.of("email", "address")) {
                List<SinkRecord> hashed = select(users, "hash", name + ", FRIEND");

                assertThat(after(hashed.get(0), "email")).isEqualTo(expected).isEqualTo(after(hashed.get(0), "friend"));
                assertThat(hashed)
                        .hasSize(3)
                        .allSatisfy(record -> assertThat(record.key() + " " + record.value())
                                .contains(expected)
                                .doesNotContain("ada"));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "uuid, 0123456789abcdef0123456789abcdef",
        "inet, 7f000001",
        "bigint, 0000000000000007",
        "varint, 07",
        "blob, 07",
        "set<text>, 000000010000000161"
    })
    void aHashHasItsColumnsType(String type, String hex) {
        try (Topic typed = new Topic("id int PARTITION_KEY", "v " + type)) {
            typed.row(
                    null,
                    new RowImage(
                            Topic.key(1),
                            List.of(),
                            Map.of("v", ByteString.wrap(HexFormat.of().parseHex(hex)))),
                    Cause.WRITE);

            SinkRecord hashed = select(typed, "hash", "v").get(0);

            ((Struct) hashed.value()).validate();
            assertThat(hashed.valueSchema().fields())
                    .isEqualTo(typed.records.get(0).valueSchema().fields());
            assertThat(summary(hashed))
                    .isNotEqualTo(summary(typed.records.get(0)))
                    .isNotEqualTo(summary(
                            select(typed, "hash", "v", "hash.key", KEY + "2").get(0)))
                    .isEqualTo(summary(select(typed, "hash", "v").get(0)));
        }
    }

    /** The rows are 1 (tea, north), 2 (it's, south) and 3 (jam, null). */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "region <> 'north' | 2",
                "NOT region = 'north' | 2",
                "region NOT IN ('north') | 2",
                "not (region = 'north' and id = 1) | 23",
                "region = 'south' OR id = 3 | 23",
                "id IN (1, 2) AND region = 'south' | 2",
                "id = 3 OR id IN (1, 2) AND region = 'south' | 23",
                "id IN (1) OR id IN (2) AND id = 3 | 1",
                "NOT id IN (1) AND id < 3 | 2",
                "NOT id = 1 OR id = 1 | 123",
                "NOT region IS NULL AND id > 1 | 2",
                "Region IS NOT NULL | 12",
                "\"item\" = 'it''s' | 2",
                "item = 'a\\' OR id = 1 | 1",
                "2 < id | 3",
                "id\u00a0=\u00a01 AND item <> 'tea\u00a0' | 1",
                "id >= +2.0 AND id != -3 | 23",
                "id BETWEEN 2 AND 3 AND item < 'j' | 2",
                "id NOT BETWEEN 2 AND 1e1 | 1",
                "item < region | 2",
                "((((((((((id = 1)))))))))) -- the first | 1",
            })
    void whereFollowsSql(String where, String ids) {
        topic.row(null, image(1, "tea", "north"), Cause.WRITE);
        topic.row(null, image(2, "it's", "south"), Cause.WRITE);
        topic.row(null, image(3, "jam", null), Cause.WRITE);

        assertThat(select(topic, "where", where).stream()
                        .filter(record -> record.value() != null)
                        .map(record -> after(record, "id").toString())
                        .collect(joining()))
                .isEqualTo(ids);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "timestamp | 0000019c11e06700 | v = '2026-01-31T03:27:25.056+01:00' AND v > DATE '2026-01-31' AND v < '2026-01-31 02:28'",
                "date | 80000001 | v = '1970-01-02'",
                "time | 000000003b9aca00 | v = '00:00:01'",
                "float | 3dcccccd | v = 0.1",
                "double | 8000000000000000 | v = 0",
                "decimal | 0000000200fa | v = 2.5 AND v > 2",
                "bigint | 7fffffffffffffff | v > 9223372036854775806 AND v < 99999999999999999999",
                "boolean | 01 | v AND v = TRUE AND v <> false",
                "uuid | 0123456789abcdef0123456789abcdef | v = '01234567-89AB-CDEF-0123-456789ABCDEF'",
                "inet | 00000000000000000000000000000001 | v = '0:0::1'",
                "text | f09f9880 | v > '\uffff'",
            })
    void eachTypeTakesItsLiterals(String type, String hex, String where) {
        try (Topic typed = new Topic("id int PARTITION_KEY", "v " + type)) {
            typed.row(
                    null,
                    new RowImage(
                            Topic.key(1),
                            List.of(),
                            Map.of("v", ByteString.wrap(HexFormat.of().parseHex(hex)))),
                    Cause.WRITE);

            assertThat(select(typed, "where", where).get(0).value()).isNotNull();
            assertThat(select(typed, "where", "NOT (" + where + ")").get(0).value())
                    .isNull();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "where | item = NULL | Write IS NULL",
                "where | item LIKE 't%' | does not support",
                "where | lower(item) = 't' | does not support lower(item)",
                "where | id IN (SELECT 1) | does not support",
                "where | id = 1; DROP TABLE t | cannot be read from ;",
                "where | id = 1 AND | where ",
                "where | item = 'tea | not closed",
                "where | item = \u2018tea\u2019 | curly quotes",
                "where | 'item' = 'tea' | neither is a column",
                "where | (((((((((((id = 1))))))))))) | more than 10 deep",
                "tables | orders | keyspace.table",
                "hash.key | short | 16 characters",
                "hash.key | ${env:A_KEY_THAT_IS_NOT_SET} | has not filled in",
            })
    void aWrongSettingIsRefusedBeforeAnyRecord(String name, String value, String message) {
        assertThatThrownBy(() -> select(topic, name, value))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMisspeltSettingOrAHashWithoutAKeyIsRefused() {
        assertThatThrownBy(() -> new Select<SinkRecord>().configure(Map.of("exlude", "a")))
                .hasMessageContaining("Did you mean exclude?");
        assertThatThrownBy(() -> SelectionRules.of(Map.of("hash", "a"))).hasMessageContaining("needs hash.key");
    }
}
