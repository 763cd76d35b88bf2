package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps a task's cursors where its target says that it is, and heals the target. The {@link Healer} does that for a target that
 * acknowledges each write. A sink whose writes count only once it commits them brings its own. Only the task's thread uses it.
 */
public interface CopyKeeper {
    /** Makes a sink's own keeper, which then also stores the watermarks. */
    interface Maker {
        CopyKeeper make(AssignedTopics assignment, WorkerAccess worker, SinkMetrics metrics);
    }

    void open(Collection<TopicPartition> partitions);

    /** Comes at the start of each {@code put}, and tells whether a {@link #check} is to follow. */
    boolean isDue(boolean isBusy);

    /** No write is under way. */
    void check();

    /** Has the offered records of the partitions that may not be written yet come again. */
    void holdBack();

    /** Comes before the events of one table and topic are written. False if they must come again. */
    default boolean claim(List<SinkEvent> events) {
        return true;
    }

    /** Whether the write makes its place, so that its outcome is needed at once. */
    default boolean creates(List<SinkEvent> events) {
        return false;
    }

    /** Comes after they are written. */
    default void confirm(List<SinkEvent> events, boolean hasLanded) {}

    /** The whole target has been unavailable. */
    default void outage() {}

    /** <b>Acknowledged first:</b> takes the offsets that Connect is about to commit back to what the target has for good. */
    default void limit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    /**
     * Comes before the partitions leave the assignment.
     *
     * @param unfinished those of which a write may be under way
     */
    void close(Collection<TopicPartition> partitions, Set<TopicPartition> unfinished);

    void stop();
}
