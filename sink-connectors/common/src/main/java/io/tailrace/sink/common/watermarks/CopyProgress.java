package io.tailrace.sink.common.watermarks;

import static java.util.stream.Collectors.toSet;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How far one task has seen the target's copy of one topic to be complete, under one replay. Times are in milliseconds. */
final class CopyProgress {
    /**
     * What the watermark depends on.
     *
     * @param id is another after each replay
     * @param places those that have been made
     * @param isLost whether the target may lack rows that an earlier watermark covered
     */
    record Copy(String id, String topicId, int partitions, Set<String> places, boolean isLost) {
        static Copy of(ReplayRecord replay) {
            Set<String> places = replay.places().keySet().stream()
                    .filter(place -> !replay.awaits(place))
                    .collect(toSet());
            return new Copy(
                    replay.id(), replay.topicId(), replay.partitions(), places, !replay.done() && !replay.intact());
        }

        /** Of a target that holds no rows. */
        static Copy of(WorkerAccess.TopicFacts topic) {
            return new Copy(topic.id(), topic.id(), topic.partitions(), Set.of(), false);
        }
    }

    private final String name;
    private Map<Integer, Long> own = Map.of();
    private Copy copy;

    /** What the target was last told, and of which copy; null if it must be told anew. */
    private @Nullable Copy toldOf;

    private long told;

    CopyProgress(String topic, Copy copy) {
        this.copy = copy;
        this.name = Hashes.hex(topic + "\n" + copy.id(), 16);
    }

    Copy copy() {
        return copy;
    }

    /** Under the same replay, which may have ended or gained a place. */
    void follow(Copy present) {
        copy = present;
    }

    /** These replace the earlier ones, since a target that was restored takes its partitions back. */
    void observed(Map<Integer, Long> times) {
        own = times;
    }

    private long timeOf(int partition) {
        return own.getOrDefault(partition, 0L);
    }

    void share(Map<TaskShares.Part, Long> times) {
        own.forEach((partition, time) -> times.put(new TaskShares.Part(name, partition), time));
    }

    /** Whether these partitions are further than the target has been told, so that only others can hold the table back. */
    boolean isAhead(Set<Integer> partitions) {
        return !copy.isLost() && partitions.stream().allMatch(partition -> timeOf(partition) > told);
    }

    /** What the target is to be told now, if anything. */
    Optional<WatermarkStore.TableMark> news(TableName table, Map<TaskShares.Part, Long> others) {
        boolean isFirst = !copy.equals(toldOf);
        if (copy.isLost()) {
            return isFirst
                    ? Optional.of(new WatermarkStore.TableMark(table, copy.places(), null, true))
                    : Optional.empty();
        }
        long time = IntStream.range(0, copy.partitions())
                .mapToLong(partition ->
                        Math.max(timeOf(partition), others.getOrDefault(new TaskShares.Part(name, partition), 0L)))
                .min()
                .orElse(0);
        return time > told
                ? Optional.of(new WatermarkStore.TableMark(table, copy.places(), Instant.ofEpochMilli(time), isFirst))
                : Optional.empty();
    }

    void told(WatermarkStore.TableMark mark) {
        Instant time = mark.time();
        toldOf = copy;
        told = time == null ? 0 : time.toEpochMilli();
    }

    long told() {
        return told;
    }

    void forgetTold() {
        toldOf = null;
    }
}
