package io.tailrace.smt;

import static io.tailrace.smt.Records.unwrap;
import static io.tailrace.smt.Records.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Counter;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.CqlTypeParser;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChangeEventsTest {
    private static final Deletion DELETION = new Deletion(9, 1);
    private static final Cell TEA = Cell.live(10, ByteString.utf8("tea"));
    private static final Change PARTITION_DELETE = new Change.PartitionDeletion(Topic.key(1), DELETION);

    @AutoClose
    private final Topic topic = new Topic(
            "id int PARTITION_KEY",
            "line int CLUSTERING",
            "shop text STATIC",
            "item text",
            "note text",
            "tags set<text>");

    @Test
    void leavesUntouchedColumnsOutAndKeepsWrittenNulls() {
        List<SinkRecord> changes = List.of(
                write(Deletion.NONE, Map.of("item", TEA, "note", Cell.tombstone(10, 1))),
                write(Deletion.NONE, Map.of("note", TEA)),
                topic.change(
                        new Change.RowChange(Topic.key(1), null, Row.EMPTY, row(Deletion.NONE, Map.of("shop", TEA)))));

        assertThat(values("", changes))
                .containsExactly("{id=1, item=tea, line=2, note=null}", "{id=1, line=2, note=tea}", "{id=1, shop=tea}");
        assertThat(unwrap("", changes).get(1).valueSchema().field("item")).isNull();
        assertThat(unwrap("", changes).get(1).valueSchema().parameters()).containsEntry("cql.events", "change");
    }

    @Test
    void flattensACollectionThatIsWrittenWhole() {
        assertThat(values(
                        "",
                        List.of(
                                write(Deletion.NONE, Map.of("tags", tags(DELETION, "a", "b"))),
                                write(Deletion.NONE, Map.of("tags", tags(DELETION))))))
                .containsExactly("{id=1, line=2, tags=[a, b]}", "{id=1, line=2, tags=null}");
    }

    @Test
    void aRowDeleteFollowsTheDeleteMode() {
        List<SinkRecord> delete = List.of(write(DELETION, Map.of()));

        assertThat(values("", delete)).containsExactly("null");
        assertThat(values("delete.tombstone.handling.mode=drop", delete)).isEmpty();
        assertThat(values("delete.tombstone.handling.mode=rewrite add.fields=op,scope", delete))
                .containsExactly("{__deleted=true, __op=d, __scope=row, id=1, line=2}");
    }

    @Test
    void withoutClusteringColumnsAPartitionIsARow() {
        try (Topic flat = new Topic("id int PARTITION_KEY", "item text")) {
            assertThat(values("", List.of(flat.change(PARTITION_DELETE)))).containsExactly("null");
        }
    }

    @Test
    void neverPassesAPartOffAsTheWhole() {
        assertUnflattenable(
                write(Deletion.NONE, Map.of("item", TEA, "tags", tags(Deletion.NONE, "c"))),
                "a change to a part of tags",
                "{id=1, item=tea, line=2}");
        try (Topic counts = new Topic("id int PARTITION_KEY", "hits counter")) {
            Counter hits = new Counter(null, List.of(new Counter.Shard(ByteString.wrap(new byte[16]), 1, 5, 10)));
            assertUnflattenable(
                    counts.change(new Change.RowChange(
                            Topic.key(1), List.of(), row(Deletion.NONE, Map.of("hits", hits)), Row.EMPTY)),
                    "the counter hits",
                    "{id=1}");
        }
    }

    @Test
    void neverPassesAWiderDeleteOffAsOneRows() {
        Change.Bound bound = new Change.Bound(List.of(ByteString.ofInt(2)), true);
        SinkRecord range = topic.change(new Change.RangeDeletion(Topic.key(1), bound, bound, DELETION));

        assertUnflattenable(range, "a range delete");
        assertUnflattenable(topic.change(PARTITION_DELETE), "a partition delete");
        assertUnflattenable(write(DELETION, Map.of("item", TEA)), "a delete and a write");
        assertThat(values("skipped.operations=r", List.of(range))).isEmpty();
    }

    @Test
    void bothSpellingsOfAnInsertAreFiltered() {
        Row inserted = new Row(Cell.live(10, ByteString.EMPTY), Deletion.NONE, Map.of());
        List<SinkRecord> insert = List.of(
                topic.change(new Change.RowChange(Topic.key(1), List.of(ByteString.ofInt(2)), inserted, Row.EMPTY)));

        assertThat(values("skipped.operations=u", insert)).containsExactly("{id=1, line=2}");
        assertThat(values("skipped.operations=c", insert)).isEmpty();
    }

    private static void assertUnflattenable(SinkRecord change, String what, String... whenLeftOut) {
        for (SinkRecord record : List.of(change, Records.schemaless(change))) {
            assertThatThrownBy(() -> unwrap("", List.of(record)))
                    .isInstanceOf(DataException.class)
                    .hasMessageContainingAll(Topic.CHANGES, what, "row topic", "unflattenable.handling.mode")
                    .hasMessageNotContaining("tea");
            assertThat(unwrap("unflattenable.handling.mode=pass", List.of(record)))
                    .containsExactly(record);
        }
        assertThat(values("unflattenable.handling.mode=warn", List.of(change))).containsExactly(whenLeftOut);
    }

    private SinkRecord write(Deletion deletion, Map<String, ColumnData> columns) {
        return topic.change(
                new Change.RowChange(Topic.key(1), List.of(ByteString.ofInt(2)), row(deletion, columns), Row.EMPTY));
    }

    private static Row row(Deletion deletion, Map<String, ColumnData> columns) {
        return new Row(null, deletion, columns);
    }

    private static Elements tags(Deletion deletion, String... tags) {
        return Elements.of(
                CqlTypeParser.parse("set<text>", Map.of()),
                deletion,
                List.of(tags).stream()
                        .map(tag -> new Elements.Element(ByteString.utf8(tag), Cell.live(10, ByteString.EMPTY)))
                        .toList());
    }
}
