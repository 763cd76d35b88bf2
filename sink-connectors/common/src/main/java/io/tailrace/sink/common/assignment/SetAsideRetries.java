package io.tailrace.sink.common.assignment;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Has set-aside rows tried again, less and less often, since the cause may lie in the target: a constraint that has been
 * dropped, or a row that is no longer in the way.
 */
public final class SetAsideRetries {
    private static final long FIRST_MILLIS = 10_000;
    private static final long LONGEST_MILLIS = 900_000;

    private record Turn(long at, long pause) {}

    private final Map<TopicPartition, Turn> turns = new HashMap<>();

    /** The cursors whose turn it is. */
    public List<PartitionCursor> due(AssignedTopics feeds, long now) {
        List<PartitionCursor> due = new ArrayList<>();
        for (AssignedTopic feed : feeds.all()) {
            for (PartitionCursor cursor : feed.cursors.values()) {
                if (cursor.setAside.size() > 0) {
                    Turn turn = turns.computeIfAbsent(
                            cursor.partition, unused -> new Turn(now + FIRST_MILLIS, FIRST_MILLIS));
                    if (now >= turn.at() && !feed.isWaiting()) {
                        long pause = Math.min(LONGEST_MILLIS, 2 * turn.pause());
                        turns.put(cursor.partition, new Turn(now + pause, pause));
                        due.add(cursor);
                    }
                } else if (!turns.isEmpty()) {
                    turns.remove(cursor.partition);
                }
            }
        }
        return due;
    }
}
