package io.tailrace.smt;

import static io.tailrace.smt.Records.unwrap;
import static io.tailrace.smt.Records.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What Unwrap does with row events beyond what {@link DebeziumParityTest} can show. */
class RowEventsTest {
    private static final String MODE = "delete.tombstone.handling.mode=";
    private static final List<SinkRecord> ORDERS = Topic.orders();
    private static final SinkRecord DELETE = ORDERS.get(2);
    private static final SinkRecord TOMBSTONE = ORDERS.get(3);
    private static final SinkRecord TTL_TOMBSTONE = ORDERS.get(6);

    @ParameterizedTest
    @MethodSource("io.tailrace.smt.DebeziumParityTest#everyModeWithEverySetting")
    void worksAlikeWithoutSchemas(String settings) {
        assertThat(values(settings, ORDERS)).hasSizeGreaterThanOrEqualTo(3).noneMatch(row -> row.contains("source="));
    }

    @Test
    void keepsWhatSinksNeed() {
        List<SinkRecord> out = unwrap("add.fields=before.item,source add.headers=op", ORDERS);

        Schema row = out.get(1).valueSchema();
        assertThat(row.parameters())
                .containsAllEntriesOf(ORDERS.get(1).valueSchema().parameters())
                .containsEntry("cql.columns", "id,item,region");
        assertThat(row.field("item").schema().parameters()).containsEntry("cql.kind", "regular");
        assertThat(row.field("__before_item").schema().parameters()).doesNotContainKey("cql.kind");
        assertThat(row).isSameAs(out.get(0).valueSchema());
        assertThat(((Struct) out.get(1).value()).getStruct("__source").get("table"))
                .isEqualTo("orders");
        assertThat(out.get(2).key()).isSameAs(DELETE.key());
        assertThat(out.get(2).headers().lastWithName("row_version"))
                .isEqualTo(DELETE.headers().lastWithName("row_version"));
        assertThat(DELETE.headers())
                .as("the input, which a retry would use again")
                .hasSize(1);
    }

    @Test
    void addsFieldsOfANullImageAsNulls() {
        assertThat(values("add.fields=before.item:was", ORDERS.subList(0, 2)))
                .containsExactly(
                        "{__was=null, id=1, item=tea, region=north}", "{__was=tea, id=1, item=jam, region=south}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "add.fields=op | [null]",
                MODE + "delete-to-tombstone | [null]",
                MODE + "rewrite-with-tombstone | [null]",
                MODE + "rewrite add.fields=op,row_version,source.ts_ms,cause"
                        + " | [{__cause=write, __deleted=true, __op=d, __row_version=1800000000000003, id=1}]",
                MODE + "drop | []",
                "delete.handling.mode=none | [null]",
                "delete.handling.mode=rewrite | [{__deleted=true, id=1}]",
                "drop.tombstones=false | [null]",
                "drop.tombstones=true | []"
            })
    void aBareTombstoneIsADelete(String settings, String expected) {
        assertThat(values(settings, List.of(TOMBSTONE))).hasToString(expected);
    }

    @Test
    void aTombstoneIsBareUnlessItsOwnDeleteCameLastInItsPartition() {
        SinkRecord laterVersion = Records.copy(TOMBSTONE);
        laterVersion.headers().remove("row_version").addString("row_version", "1800000000000099");
        SinkRecord elsewhere = ORDERS.get(5);
        SinkRecord otherPartition = elsewhere.newRecord(
                Topic.ROWS, 1, elsewhere.keySchema(), elsewhere.key(), elsewhere.valueSchema(), elsewhere.value(), 0L);

        assertThat(values("", List.of(DELETE, otherPartition, TOMBSTONE))).hasSize(2);
        assertThat(values("", List.of(DELETE, TTL_TOMBSTONE))).hasSize(2);
        assertThat(values("", List.of(DELETE, laterVersion))).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "skipped.operations=none | 0 1 2 3 4 5 6",
                "skipped.operations=c,U | 2 3 5 6",
                "skipped.operations=d | 0 1 4",
                "skipped.causes=ttl | 0 1 2 3 4",
                "skipped.causes=write skipped.operations=u | 5 6"
            })
    void filtersEventsWithTheirTombstones(String filter, String offsets) {
        assertThat(unwrap(MODE + "rewrite-with-tombstone " + filter, ORDERS))
                .map(record -> String.valueOf(record.kafkaOffset()))
                .containsExactly(offsets.split(" ", -1));
    }

    @Test
    void filtersBareTombstones() {
        List<SinkRecord> compacted = List.of(TOMBSTONE, TTL_TOMBSTONE);

        assertThat(unwrap("skipped.causes=ttl", compacted)).map(SinkRecord::key).containsExactly(TOMBSTONE.key());
        assertThat(values("skipped.operations=d", compacted)).isEmpty();
    }

    @Test
    void anArchiveIsSparedTheDeletesThatRepairAnotherSink() {
        SinkRecord repair = TOMBSTONE.newRecord(
                Topic.ROWS,
                0,
                TOMBSTONE.keySchema(),
                TOMBSTONE.key(),
                null,
                null,
                null,
                TOMBSTONE.headers().duplicate().remove("cause").addString("cause", "repair"));

        assertThat(unwrap("skipped.causes=ttl", List.of(repair))).isEmpty();
        assertThat(unwrap("", List.of(repair))).hasSize(1);
    }

    @Test
    void routesATombstoneWhereItsDeleteWent() {
        assertThat(unwrap(MODE + "rewrite-with-tombstone route.by.field=region", ORDERS.subList(2, 4)))
                .map(SinkRecord::topic)
                .containsExactly("south", "south");
    }

    @Test
    void routesABareTombstoneByItsKey() {
        SinkRecord bare = new SinkRecord("t", 0, null, Map.of("region", "west"), null, null, 0);

        assertThat(unwrap("route.by.field=region", List.of(bare, TOMBSTONE)))
                .map(SinkRecord::topic)
                .containsExactly("west", Topic.ROWS);
    }

    @Test
    void leavesOtherRecordsAlone() {
        List<SinkRecord> others = List.of(
                new SinkRecord("t", 0, null, null, Schema.STRING_SCHEMA, "text", 0),
                new SinkRecord("t", 0, null, null, null, Map.of("op", "c", "after", "lunch"), 0),
                unwrap("", ORDERS).get(0));

        assertThat(unwrap("add.headers=op", others)).isEqualTo(others);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "add.fields=op:item add.fields.prefix= | Change add.fields.prefix",
                "route.by.field=nowhere | has no text column nowhere",
                "route.by.field=id | has no text column id",
                "drop.fields.header.name=row_version | is not a list"
            })
    void namesTheTopicAndTheRemedyButNoValue(String settings, String message) {
        assertThatThrownBy(() -> unwrap(settings, ORDERS))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll(Topic.ROWS, message)
                .hasMessageNotContainingAny("tea", "north");
    }
}
