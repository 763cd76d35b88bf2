package io.tailrace.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.publish.ChangeOutput;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.tables.Tables;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Truncation;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MutationDispatcherTest {
    private static final SegmentName SEGMENT = new SegmentName(7, 100);
    private static final TableDefinition A = Tables.definition("a", 1);
    private static final TableDefinition B = Tables.definition("b", 2);
    private static final TableDefinition C = Tables.definition("c", 3);
    private static final TableDefinition UNKNOWN = Tables.definition("unknown", 4);

    @TempDir
    Path state;

    private final FakeSchema schema = new FakeSchema();
    private final FakeOutput output = new FakeOutput();
    private CaptureStore captures;
    private MutationDispatcher dispatcher;

    private static final class FakeSchema implements MutationDispatcher.Schema {
        Layouts known = layoutsOf(A, B, C);
        Layouts onNode = known;
        boolean isStale;
        int reloads;

        @Override
        public Layouts layouts() {
            return known;
        }

        @Override
        public boolean check() {
            return isStale;
        }

        @Override
        public void reload() {
            known = onNode;
            reloads++;
        }
    }

    private final class FakeOutput implements ChangeOutput {
        final List<String> calls = new ArrayList<>();
        TableDefinition refused;
        boolean refusesWholeTable;

        @Override
        public String publish(TableDefinition table, Change change, ChangePosition position, long generation) {
            if (table.equals(refused)) {
                return "refused";
            }
            calls.add("publish " + table.name() + " at " + position.offset() + " in " + generation);
            return null;
        }

        @Override
        public String refusal(TableDefinition table) {
            return refusesWholeTable && table.equals(refused) ? "refused" : null;
        }

        @Override
        public void park(
                TableDefinition table,
                Change change,
                ChangePosition position,
                long generation,
                int index,
                String reason) {
            calls.add("park change " + index + " of " + table.name());
        }

        @Override
        public void parkUndecoded(TableName table, ByteBuffer bytes, ChangePosition position, String reason) {
            calls.add("park " + bytes.remaining() + " bytes with a stored resync of " + storedResyncs());
        }
    }

    @BeforeEach
    void start() throws IOException {
        captures = new CaptureStore(state);
        for (TableDefinition table : List.of(A, B, C)) {
            Tables.put(captures, table, 1, Tables.DONE);
        }
        dispatcher = new MutationDispatcher(
                new UUID(9, 9), schema, captures, output, new ThrottledLog(InstantSource.system()));
        dispatcher.beforeEntries();
    }

    private static Layouts layoutsOf(TableDefinition... tables) {
        return new Layouts(
                Stream.of(tables).map(table -> new TableLayout(table, true)).toList());
    }

    /** A batch that deletes one partition in each table. Returns its size. */
    private int dispatch(long offset, TableDefinition... tables) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(256).put((byte) tables.length);
        for (TableDefinition table : tables) {
            body.putLong(table.id().getMostSignificantBits()).putLong(table.id().getLeastSignificantBits());
            body.put((byte) Integer.BYTES).putInt(1);
            // Flags, three minimums, no columns, the deletion's two times, and the end.
            body.put(new byte[] {4, 0, 0, 0, 0, 1, 1, 1});
        }
        dispatcher.mutation(SEGMENT, offset, body.flip());
        return body.limit();
    }

    private List<String> storedResyncs() {
        return new CaptureStore(state)
                .all().entrySet().stream()
                        .filter(table -> table.getValue().needsResync())
                        .map(table -> table.getKey().table())
                        .sorted()
                        .toList();
    }

    @Test
    void eachChangeGoesOutUnderItsTablesGeneration() throws IOException {
        Tables.put(captures, B, 2, TableCapture.Snapshot.DUE);
        dispatch(28, A, B);

        assertThat(output.calls).containsExactly("publish ks.a at 28 in 1", "publish ks.b at 28 in 2");
        assertThat(schema.reloads).isZero();
    }

    @Test
    void whatIsTruncatedOrLeftToASnapshotIsNeitherPublishedNorParked() throws IOException {
        Tables.put(captures, A, 1, Tables.DONE, new Truncation(SEGMENT.id(), 50, 1));
        Tables.put(captures, B, 1, new TableCapture.Backlog(1));
        dispatch(28, A, B);
        dispatch(49, UNKNOWN, A, B);
        dispatch(50, A, B);

        assertThat(output.calls).containsExactly("publish ks.a at 50 in 1");
        assertThat(storedResyncs()).isEmpty();
    }

    @Test
    void aTableThatIsNewerThanTheSchemaIsFoundByReadingItAgain() throws IOException {
        schema.known = layoutsOf(B);
        dispatch(28, A);

        assertThat(output.calls).containsExactly("publish ks.a at 28 in 1");
    }

    @Test
    void theSchemaIsReadAtMostOnceForEachBatchOfEntries() throws IOException {
        dispatch(28, UNKNOWN);
        dispatch(60, UNKNOWN);
        assertThat(schema.reloads).isOne();

        schema.isStale = true;
        dispatcher.beforeEntries();
        dispatch(90, UNKNOWN);
        assertThat(schema.reloads).isOne();

        schema.isStale = false;
        dispatcher.beforeEntries();
        dispatch(120, UNKNOWN);
        assertThat(schema.reloads).isEqualTo(2);
        assertThat(output.calls).isEmpty();
    }

    @Test
    void everyTableBehindAnUndecodableUpdateIsResyncedAndNoOther() throws IOException {
        int bytes = dispatch(28, A, UNKNOWN, B, C);

        assertThat(output.calls)
                .containsOnly("publish ks.a at 28 in 1", "park " + bytes + " bytes with a stored resync of [b, c]");
    }

    @Test
    void damageResyncsEveryTable() throws IOException {
        dispatcher.damage(SEGMENT, 28, "injected", ByteBuffer.allocate(5));

        assertThat(output.calls).containsExactly("park 5 bytes with a stored resync of [a, b, c]");
    }

    @Test
    void nothingIsSkippedWhileItsResyncCannotBeStored() throws IOException {
        Files.createDirectory(state.resolve("generations.json.tmp"));
        output.refused = A;
        output.refusesWholeTable = true;

        assertThatThrownBy(() -> dispatch(28, UNKNOWN, B)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> dispatch(60, A)).isInstanceOf(IOException.class);
        assertThat(output.calls).isEmpty();
    }

    @Test
    void aRefusedChangeIsParkedUnderItsIndexAndTheRestFlows() throws IOException {
        output.refused = B;
        dispatch(28, A, B, C);

        assertThat(output.calls)
                .containsExactly("publish ks.a at 28 in 1", "park change 1 of ks.b", "publish ks.c at 28 in 1");
    }

    @Test
    void aRefusedTableStopsAndParksNothing() throws IOException {
        output.refused = A;
        output.refusesWholeTable = true;
        dispatch(28, A, B);
        output.refused = null;
        dispatch(60, A);

        assertThat(output.calls).containsExactly("publish ks.b at 28 in 1");
        assertThat(new CaptureStore(state).impossible()).containsExactly("ks.a cannot be captured: refused.");
    }
}
