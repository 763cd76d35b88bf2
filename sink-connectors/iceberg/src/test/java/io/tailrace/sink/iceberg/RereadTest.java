package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.catalog.Warehouse;
import io.tailrace.sink.iceberg.commit.CommitRequest;
import io.tailrace.sink.iceberg.commit.TableCommitter;
import io.tailrace.sink.iceberg.commit.TableReplays;
import io.tailrace.sink.iceberg.index.IndexStore;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.TableEvolver;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.TableNaming;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.Position;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** A task that must commit while it reads a part of its topic again, as it does for rows that were set aside. */
class RereadTest extends LakeFixture {
    private static final Set<Integer> ONLY = Set.of(0);

    @Test
    void readersKeepTheirSnapshotUntilTheTaskIsThrough() {
        broker.create(TOPIC, 1);
        writes.write(50);
        startAndSettle().close();
        Snapshot shown = table().currentSnapshot();
        TableState state =
                TableHead.shown(((BaseTable) table()).operations().current()).state();
        Checkpoint end = state.checkpointOf(ONLY);
        Position last = end.positions().get(0);
        Checkpoint middle = new Checkpoint(
                end.replay(),
                Map.of(0, new Position(last.offset() / 2, last.reached(), last.reachedAt(), false, last.round(), 0)),
                Map.of());

        commit(state, end, middle);

        assertThat(table().refs()).containsOnlyKeys("main", TableHead.REPLAY_BRANCH);
        assertThat(table().currentSnapshot()).isEqualTo(shown);
        assertThat(table().snapshot(TableHead.REPLAY_BRANCH).summary()).doesNotContainKey("tailrace.watermark");

        writes.write(20);
        startAndSettle();
        assertThat(table().refs()).containsOnlyKeys("main");
        assertMirrored();
    }

    private void commit(TableState state, Checkpoint from, Checkpoint to) {
        IcebergSettings given = new IcebergSettings(settings);
        TopicFacts facts = new TopicFacts(
                state.author().cluster(),
                state.replay().topicId(),
                1,
                Duration.ofDays(1),
                Content.WHOLE,
                Map.of(0, new Span(0, Long.MAX_VALUE)));
        try (Warehouse warehouse = Warehouse.of(given);
                IndexStore indexes = new IndexStore(given.indexDir())) {
            TableHandle handle = new TableHandle(warehouse, TableIdentifier.of("shop", "t"), broker::millis, 1);
            new TableCommitter(
                            handle,
                            new TableEvolver(handle, TableNaming.sourceOf(TOPIC), given),
                            new TableReplays(TOPIC, given, new SinkMetrics()),
                            new RowIndex(indexes),
                            given,
                            new AtomicLong())
                    .run(new CommitRequest(
                            facts,
                            ONLY,
                            Set.of(),
                            from,
                            to,
                            null,
                            List.of(new TableState.Mark(0, 0, broker.millis()))));
        }
    }
}
