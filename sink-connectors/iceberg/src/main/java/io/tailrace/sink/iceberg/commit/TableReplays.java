package io.tailrace.sink.iceberg.commit;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.healing.ReplayReasons;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.FileAges;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableHead.Kind;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and ends a table's replays. A mirror that has rows is built anew on a branch, which then becomes the table in one commit.
 * So readers never see it half done, and nothing is left to sweep. Any other table is replayed in place.
 */
public final class TableReplays {
    private static final Logger LOG = LoggerFactory.getLogger(TableReplays.class);

    /** Another connector that has been silent for this many of its intervals, and a minute, is taken to be gone. */
    private static final int SILENT_INTERVALS = 5;

    private final String topic;
    private final IcebergSettings settings;
    private final SinkMetrics metrics;

    public TableReplays(String topic, IcebergSettings settings, SinkMetrics metrics) {
        this.topic = topic;
        this.settings = settings;
        this.metrics = metrics;
    }

    TableState.Author author(TopicFacts facts, long now) {
        return new TableState.Author(
                facts.cluster(),
                settings.connector(),
                now,
                settings.commitInterval().toMillis());
    }

    @Nullable
    String whyReplay(StagedTable table, TableHead head, FieldLayout layout, CommitRequest request) {
        TableState state = head.state();
        if (state == null) {
            return ReplayReasons.NO_RECORD;
        }
        String reason = ReplayReasons.ofTopic(state.replay(), request.facts(), settings);
        if (reason != null) {
            requireNoRival(table, state, request.facts());
            return reason;
        }
        boolean sweeps = !settings.keepsOldRows();
        if (!layout.lostColumns().isEmpty() || (sweeps && head.isTampered())) {
            return table.table().name() + " is not as the sink left it.";
        }
        if (sweeps && !state.key().equals(layout.keyId())) {
            return "The table has been made again with another key.";
        }
        Checkpoint held = state.checkpointOf(request.partitions());
        return request.partitions().stream()
                .map(partition -> ReplayReasons.ofPosition(
                        state.replay(),
                        held.recordOf(partition),
                        request.facts().spans().get(partition),
                        sweeps,
                        request.uncommitted().contains(partition)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Two that differ would replay over each other for ever. */
    private void requireNoRival(StagedTable table, TableState state, TopicFacts facts) {
        TableState.Author last = state.author();
        boolean isOther = !last.cluster().equals(facts.cluster())
                || !last.connector().equals(settings.connector())
                || !state.replay().topic().equals(topic);
        if (isOther
                && !Interval.hasElapsed(
                        Duration.ofMinutes(1).plusMillis(SILENT_INTERVALS * last.interval()), last.at(), table.now())) {
            throw new TableBlockedException("The connector " + last.connector() + " has just written "
                    + state.replay().topic() + " to " + table.table().name()
                    + ". If it has gone, this one takes over by itself. If not, change " + IcebergSettings.TABLE_NAME
                    + ".");
        }
    }

    void start(StagedTable table, TableHead head, FieldLayout layout, String reason, TopicFacts facts) {
        TableMetadata held = table.current();
        TableState last = head.state();
        boolean isAside = !settings.keepsOldRows() && hasFiles(table, held.currentSnapshot());
        ReplayRecord replay = ReplayRecord.begin(
                settings.connector(),
                topic,
                reason,
                facts.id(),
                facts.partitions(),
                settings.selectionHash(),
                last == null ? null : last.replay());
        TableState state = new TableState(
                replay.withPlace(table.table().name(), null, isAside),
                layout.keyId(),
                author(facts, table.now()),
                Map.of(),
                Map.of(),
                Map.of(),
                last != null ? last.ages() : new FileAges(table.now(), held.lastSequenceNumber(), 0));
        table.edit(next -> next.removeProperties(layout.lostColumns()));
        if (isAside) {
            TableHead.commit(
                    table.table()
                            .newDelete()
                            .deleteFromRowFilter(Expressions.alwaysTrue())
                            .toBranch(TableHead.REPLAY_BRANCH),
                    state,
                    Kind.FILES);
        } else {
            table.edit(next -> next.removeRef(TableHead.REPLAY_BRANCH));
            ProgressSnapshots.stage(table, TableHead.of(table.current()), state);
        }
        table.publish();
        LOG.info("Reading {} from its start. {}", topic, reason);
        metrics.replays.incrementAndGet();
    }

    /** Lets the next snapshots go to the branch, from the table's present rows on. */
    static TableHead stepAside(StagedTable table, TableHead head) {
        table.edit(
                next -> next.setBranchSnapshot(requireNonNull(head.snapshot()).snapshotId(), TableHead.REPLAY_BRANCH));
        return TableHead.of(table.current());
    }

    /** Stages the branch's last snapshot as the table's. */
    void finish(StagedTable table, TableState state) {
        Snapshot built = requireNonNull(TableHead.of(table.current()).snapshot());
        if (!state.setAside().isEmpty() && !hasFiles(table, built)) {
            // As with a wrong registry or converter. That must not empty a table.
            throw new TableBlockedException("No record of the topic could be written, so the table keeps its rows. "
                    + String.join(
                            " ", state.setAside().values().iterator().next().reasons()));
        }
        table.edit(next -> next.setBranchSnapshot(built.snapshotId(), SnapshotRef.MAIN_BRANCH)
                .removeRef(TableHead.REPLAY_BRANCH));
    }

    private static boolean hasFiles(StagedTable table, @Nullable Snapshot snapshot) {
        return snapshot != null
                && snapshot.dataManifests(table.io()).stream()
                        .anyMatch(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles());
    }
}
