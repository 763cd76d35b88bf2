package io.tailrace.verifier.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import io.tailrace.verifier.trace.RowTrace.Verdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class TraceLogicTest {
    private static final TableDefinition OPEN = new TableDefinition(
            new TableName("a", "b"),
            UUID.randomUUID(),
            List.of(
                    new Column("p", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("c", NativeType.INT, Column.Kind.CLUSTERING, 0, true, 1),
                    new Column("v", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1),
                    new Column("card", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1)),
            List.of(),
            Set.of(),
            0,
            1);
    private static final TableDefinition MASKED = OPEN.excluding(Set.of("card"));
    private static final RowImage KEY = TracedKey.parse(MASKED, List.of("1", "5"));
    private static final SchemaRegistry EMPTY = new SchemaRegistry() {
        @Override
        public int register(String subject, Schema schema) {
            throw new AssertionError("A trace registers nothing");
        }

        @Override
        public Schema schema(int id) {
            throw new AssertionError();
        }

        @Override
        public List<Integer> versions(String subject) {
            return List.of();
        }
    };

    private static Change range(int from, int to) {
        return new Change.RangeDeletion(
                KEY.key(),
                new Change.Bound(List.of(ByteString.ofInt(from)), true),
                new Change.Bound(List.of(ByteString.ofInt(to)), false),
                new Deletion(1, 1));
    }

    private static Copy copy(String name, State state) {
        return new Copy(name, state, Map.of(), List.of(), "");
    }

    private static TraceSummary summary(State topic, State sink, boolean isChanging) {
        return TraceSummary.of(
                copy("Cassandra", State.REFERENCE),
                copy("Row topic", topic),
                List.of(copy("pg", sink), copy("hook", State.SKIPPED)),
                isChanging,
                () -> Optional.of("No reconciler is running."));
    }

    @Test
    void aColumnThatWasMaskedLaterIsHiddenInOlderChangesAndRows() {
        RowValues values = new RowValues(MASKED, new SinkEvents(EMPTY, "cdc-rows.a.b", MASKED));
        Map<String, ByteString> old = Map.of("v", ByteString.utf8("<b>"), "card", ByteString.utf8("hush"));
        Map<String, ColumnData> cells = new HashMap<>();
        old.forEach((column, value) -> cells.put(column, new Cell(1, 60, 60, value)));
        Change write =
                new Change.RowChange(KEY.key(), KEY.clustering(), new Row(null, Deletion.NONE, cells), Row.EMPTY);
        RowImage row = new RowImage(KEY.key(), KEY.clustering(), old);

        assertThat(ChangeWords.cells(write, OPEN, KEY, values))
                .isEqualTo(Map.of("v", "= \"<b>\" until 1970-01-01T00:01:00Z"));
        assertThat(values.of(values.current(KEY, new RowReader.Read(OPEN, row, false, 1, "write", 1))))
                .isEqualTo(Map.of("p", "1", "c", "5", "v", "\"<b>\""));
    }

    @Test
    void aDeleteBearsOnTheRowsThatItCoversInClusteringOrder() {
        assertThat(Stream.of(range(9, 1), range(5, 1), range(9, 5), range(4, 1))
                        .map(change -> RecentChangesOfRow.bearsOn(change, MASKED, KEY)))
                .containsExactly(true, true, false, false);
        Change other = new Change.PartitionDeletion(PartitionKey.of(List.of(ByteString.ofInt(2))), new Deletion(1, 1));
        assertThat(RecentChangesOfRow.bearsOn(other, MASKED, KEY)).isFalse();
    }

    @Test
    void theSummaryNamesTheFirstStageThatIsWrongAndIsSureOnlyWhenItCanBe() {
        assertThat(summary(State.EQUAL, State.EQUAL, true).verdict()).isEqualTo(Verdict.EQUAL);
        assertThat(summary(State.MISSING, State.MISSING, false).text()).endsWith("No reconciler is running.");
        assertThat(summary(State.EQUAL, State.EXTRA, false))
                .isEqualTo(new TraceSummary(Verdict.DIFFERENT, "The row is wrong in pg, and right in the row topic."));
        assertThat(summary(State.EQUAL, State.DIFFERENT, true).verdict()).isEqualTo(Verdict.UNKNOWN);
        assertThat(summary(State.EQUAL, State.UNKNOWN, false).verdict()).isEqualTo(Verdict.UNKNOWN);
    }

    @Test
    void aKeyThatDoesNotFitIsRefusedWithItsColumns() {
        assertThatThrownBy(() -> TracedKey.parse(MASKED, List.of("1"))).hasMessageContaining("(p int, c int)");
        assertThatThrownBy(() -> TracedKey.parse(MASKED, List.of("1", "x"))).hasMessageContaining("does not fit");
    }
}
