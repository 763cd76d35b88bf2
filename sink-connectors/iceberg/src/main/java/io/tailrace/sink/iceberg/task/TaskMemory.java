package io.tailrace.sink.iceberg.task;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Bounds what a task holds between commits, however many rows and tables it has. */
final class TaskMemory {
    /** Their {@link KeyChanges} take 24 MB. As many again may be on their way to the tables. */
    private static final int MOST_KEYS = 700_000;

    private static final long MOST_OPEN_BYTES = 64 << 20;

    private TaskMemory() {}

    /** The one that is to commit before its time, if any. */
    static Optional<TopicLane> fullest(Collection<TopicLane> lanes) {
        return sum(lanes, lane -> lane.buffer.keys()) < MOST_KEYS
                ? Optional.empty()
                : lanes.stream().max(Comparator.comparingInt(lane -> lane.buffer.keys()));
    }

    /** Those that may take no rows until a commit has ended. */
    static List<TopicLane> waiting(Collection<TopicLane> lanes) {
        return sum(lanes, lane -> lane.buffer.keys() + lane.sentKeys()) >= 2 * MOST_KEYS
                ? List.copyOf(lanes)
                : fullest(lanes).stream().toList();
    }

    static boolean hasTooManyBuffers(Collection<TopicLane> lanes) {
        return sum(lanes, lane -> lane.buffer.openBytes()) > MOST_OPEN_BYTES;
    }

    /** Ends the largest open files. That costs no snapshot. */
    static void freeBuffers(Collection<TopicLane> lanes) {
        lanes.stream()
                .sorted(Comparator.comparingLong(lane -> -lane.buffer.openBytes()))
                .takeWhile(lane -> hasTooManyBuffers(lanes))
                .forEach(lane -> lane.buffer.finishFiles());
    }

    private static long sum(Collection<TopicLane> lanes, ToLongFunction<TopicLane> measure) {
        return lanes.stream().mapToLong(measure).sum();
    }
}
