package io.tailrace.sink.iceberg.task;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.common.healing.EndChase;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.commit.CommitRequest;
import io.tailrace.sink.iceberg.commit.PendingRows;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.Position;
import io.tailrace.sink.iceberg.state.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task's cursors in one topic, from the moment at which it has taken them to where the table is. */
final class Reading {
    /** More are only counted, since every snapshot has the list. */
    private static final int LISTED_SET_ASIDE = 100;

    private static final long BACKLOG_RECORDS = 100_000;

    private final AssignedTopic assigned;
    private final Set<Integer> partitions;
    private final Map<Integer, EndChase> chases = new HashMap<>();
    private TopicFacts facts;

    /** The last one that was sent to the table. */
    private Checkpoint sent;

    Reading(AssignedTopic assigned, Checkpoint stored, TopicFacts facts, long now) {
        this.assigned = assigned;
        this.partitions = Set.copyOf(assigned.cursors.keySet());
        this.facts = facts;
        this.sent = stored;
        assigned.cursors.forEach((partition, cursor) -> {
            Span span = requireNonNull(facts.spans().get(partition));
            PositionRecord position = stored.recordOf(partition);
            cursor.goTo(position == null ? span.start() : position.offset());
            cursor.setAside.load(stored.setAside().get(partition));
            chases.put(partition, position == null ? new EndChase(span.end(), now, false) : new EndChase(position));
        });
    }

    Set<Integer> partitions() {
        return partitions;
    }

    TopicFacts facts() {
        return facts;
    }

    Checkpoint sent() {
        return sent;
    }

    /** The table has answered. */
    void settle(Checkpoint stored) {
        sent = stored;
    }

    /** @param slack see {@link EndChase#observe} */
    void observe(TopicFacts present, boolean isWhole, long slack, long now) {
        facts = present;
        chases.forEach((partition, chase) -> chase.observe(
                here(partition),
                end(partition),
                isWhole ? 0 : -1,
                facts.deleteRetention().toMillis(),
                slack,
                now));
    }

    /** Where the cursors are; null while one of them cannot tell. */
    @Nullable
    Checkpoint atCursors() {
        return partitions.stream().anyMatch(partition -> here(partition) < 0) ? null : at(this::here);
    }

    /** By the offsets that Connect was last about to commit: a task that fails may have polled more than it has written. */
    Checkpoint atClose() {
        return at(partition -> {
            Position last = sent.positions().get(partition);
            long handedOver = cursor(partition).committed();
            // Connect does not count the marker that ends a transaction.
            return last != null && handedOver == last.offset() - 1 ? last.offset() : handedOver;
        });
    }

    private Checkpoint at(IntToLongFunction offsets) {
        Map<Integer, Position> positions = new TreeMap<>();
        Map<Integer, SetAsideRows.Stored> setAside = new TreeMap<>();
        chases.forEach((partition, chase) -> {
            SetAsideRows rows = cursor(partition).setAside;
            positions.put(
                    partition,
                    Position.of(chase.position(
                            sent.replay(),
                            offsets.applyAsLong(partition),
                            0,
                            rows.size(),
                            sent.recordOf(partition),
                            facts.deleteRetention().toMillis())));
            if (rows.size() > 0) {
                setAside.put(partition, rows.abridge(LISTED_SET_ASIDE));
            }
        });
        return new Checkpoint(sent.replay(), positions, setAside);
    }

    /** Whether a cursor has gone back before the table's position, so that a commit now would show older rows. */
    boolean rereads(Checkpoint next) {
        return sent.positions().entrySet().stream()
                .anyMatch(last ->
                        requireNonNull(next.positions().get(last.getKey())).offset()
                                < last.getValue().offset());
    }

    /** Whether the table is yet to learn that all these partitions have been read to their ends. */
    boolean hasJustCaughtUp(Checkpoint next) {
        return hasMetEveryRow(next) && !hasMetEveryRow(sent);
    }

    private boolean hasMetEveryRow(Checkpoint checkpoint) {
        return checkpoint.positions().values().stream()
                        .filter(Position::hasMetEveryRow)
                        .count()
                == partitions.size();
    }

    boolean hasBacklog() {
        return partitions.stream()
                        .mapToLong(partition -> end(partition) - here(partition))
                        .sum()
                > BACKLOG_RECORDS;
    }

    /** For the partitions of other tasks too, so that those need not commit while they are idle. */
    List<TableState.Mark> marks(WatermarkLog log, Checkpoint next) {
        List<TableState.Mark> marks = new ArrayList<>();
        for (int number = 0; number < facts.partitions(); number++) {
            TopicPartition partition = new TopicPartition(assigned.topic, number);
            Position own = next.positions().get(number);
            long time = log.timeAt(partition, facts.id(), own == null ? Long.MAX_VALUE : own.offset());
            if (time > 0) {
                marks.add(new TableState.Mark(
                        number, log.offsetAt(partition, facts.id(), time).orElseThrow(), time));
            }
        }
        return marks;
    }

    CommitRequest check() {
        return new CommitRequest(facts, partitions, Set.of(), sent, null, null, List.of());
    }

    CommitRequest commit(Checkpoint next, @Nullable PendingRows rows, List<TableState.Mark> marks) {
        CommitRequest request = new CommitRequest(facts, partitions, Set.of(), sent, next, rows, marks);
        sent = next;
        return request;
    }

    private PartitionCursor cursor(int partition) {
        return requireNonNull(assigned.cursors.get(partition));
    }

    private long here(int partition) {
        return cursor(partition).here().orElse(-1);
    }

    private long end(int partition) {
        return requireNonNull(facts.spans().get(partition)).end();
    }
}
