package io.tailrace.sink.common.assignment;

import io.tailrace.sink.common.worker.WorkerAccess;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a task reads in one partition. It goes back for a replay or a blocked table, and makes detours to try set-aside rows
 * again. Records that were polled before a move are dropped, and come again.
 */
public final class PartitionCursor {
    private static final long NONE = -1;

    public final TopicPartition partition;
    public final SetAsideRows setAside = new SetAsideRows();
    private final @Nullable WorkerAccess worker;
    private List<SinkRecord> polled = List.of();

    /** A move that Connect is yet to make. */
    private long move = NONE;

    private boolean isMoveRequested;

    /** Where the last move went, until a record has come from there. The consumer may not tell yet. */
    private long resumesAt = Long.MAX_VALUE;

    /** During a detour: where it ends, and how far it has come. */
    private long home = NONE;

    private long visited;
    private long committed;

    PartitionCursor(TopicPartition partition, @Nullable WorkerAccess worker) {
        this.partition = partition;
        this.worker = worker;
    }

    /** At the start of each {@code put}, with the partition's part of it. */
    void offer(List<SinkRecord> records) {
        polled = records;
        if (isMoveRequested) {
            resumesAt = move;
            move = NONE;
            isMoveRequested = false;
        }
        if (!records.isEmpty()) {
            resumesAt = Long.MAX_VALUE;
        }
    }

    /** The first offset that has not been handed to a writer. */
    public OptionalLong here() {
        if (home != NONE || move != NONE) {
            return OptionalLong.of(home != NONE ? home : move);
        }
        return polled.isEmpty() ? position() : OptionalLong.of(polled.get(0).originalKafkaOffset());
    }

    private OptionalLong position() {
        return worker == null ? OptionalLong.empty() : worker.position(partition);
    }

    public void goTo(long offset) {
        if (home != NONE || !here().equals(OptionalLong.of(offset))) {
            move = offset;
        }
        committed = Math.min(committed, offset);
        home = NONE;
    }

    /** To read this offset again. It never moves forward: a write may fail after an earlier one has taken it further back. */
    public void goBack(long offset) {
        move = Math.min(offset, here().orElse(resumesAt));
        home = NONE;
    }

    /** Has the records of this {@code put} come again. */
    public void putBack() {
        if (!polled.isEmpty() && move == NONE) {
            goBack(polled.get(0).originalKafkaOffset());
        }
    }

    /** Nothing may be under way. */
    public void retrySetAside() {
        OptionalLong here = here();
        if (home != NONE || here.isEmpty()) {
            return;
        }
        setAside.recount().ifPresent(from -> goTo(Math.min(from, here.getAsLong())));
        long end = here().orElse(NONE);
        Long first = setAside.next(0);
        if (first != null && first < end) {
            home = end;
            visited = first;
            move = first;
        }
    }

    /** Those of this {@code put} that are to be written. */
    List<SinkRecord> admit() {
        if (move != NONE) {
            return List.of();
        }
        return home == NONE
                ? polled
                : polled.stream()
                        .filter(record ->
                                record.originalKafkaOffset() < home && setAside.has(record.originalKafkaOffset()))
                        .toList();
    }

    /** At the end of a {@code put} that succeeds. After one that fails, Connect would move and still offer the same records. */
    void seek(SinkTaskContext context) {
        if (home != NONE && move == NONE) {
            continueDetour();
        }
        if (move != NONE) {
            context.offset(partition, move);
            isMoveRequested = true;
        }
        polled = List.of();
    }

    private void continueDetour() {
        long reached = Math.min(home, position().orElse(visited));
        if (reached <= visited) {
            return;
        }
        setAside.retain(
                visited,
                reached,
                polled.stream().map(SinkRecord::originalKafkaOffset).collect(Collectors.toSet()));
        Long next = setAside.next(reached);
        if (next != null && next < home) {
            visited = next;
            move = next;
        } else {
            move = home;
            home = NONE;
        }
    }

    /** <b>Acknowledged first:</b> Connect counts the dropped records as handed over. */
    long committable(long handedOver) {
        committed = Math.min(handedOver, home != NONE ? home : move != NONE ? move : handedOver);
        return committed;
    }

    public long committed() {
        return committed;
    }

    public boolean hasRecords() {
        return !polled.isEmpty();
    }
}
