package io.tailrace.sink.iceberg;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.state.ReplayRecord;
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
import io.tailrace.sink.iceberg.state.TableHead;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A task is told where the topic ends, and then finds later positions in the table. */
class TopicEndTest extends LakeFixture {
    private static final Set<Integer> ALL = Set.of(0, 1, 2, 3);

    @ParameterizedTest
    @CsvSource({"1000000, true", "0, false"})
    void thatIsALossOnlyIfKafkaSaysSoAgain(long secondEnd, boolean keepsItsRows) {
        writes.write(100);
        startAndSettle().close();
        ReplayRecord first = replay();
        IcebergSettings parsed = new IcebergSettings(settings);
        try (Warehouse warehouse = Warehouse.of(parsed);
                IndexStore indexes = new IndexStore(parsed.indexDir())) {
            TableHandle handle = new TableHandle(warehouse, TableIdentifier.of("shop", "t"), broker::millis, 1);
            TableCommitter committer = new TableCommitter(
                    handle,
                    new TableEvolver(handle, TableNaming.sourceOf(TOPIC), parsed),
                    new TableReplays(TOPIC, parsed, new SinkMetrics()),
                    new RowIndex(indexes),
                    parsed,
                    new AtomicLong());

            assertThat(committer.run(load(first, 0)).isStale()).isTrue();
            assertThat(committer.run(load(first, secondEnd)).isStale()).isFalse();
        }

        assertThat(replay().id().equals(first.id())).isEqualTo(keepsItsRows);
    }

    private ReplayRecord replay() {
        return TableHead.of(((BaseTable) table()).operations().current())
                .state()
                .replay();
    }

    private static CommitRequest load(ReplayRecord replay, long end) {
        Map<Integer, Span> spans = ALL.stream().collect(toMap(partition -> partition, partition -> new Span(0, end)));
        return CommitRequest.load(
                new TopicFacts("cluster", replay.topicId(), PARTITIONS, Duration.ofDays(1), Content.WHOLE, spans),
                ALL,
                Set.of());
    }
}
