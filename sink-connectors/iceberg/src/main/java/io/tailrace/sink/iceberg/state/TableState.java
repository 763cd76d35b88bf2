package io.tailrace.sink.iceberg.state;

import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.common.state.ReplayRecord;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * All that the sink needs to go on from a snapshot. It is in that snapshot's summary, so rows and offsets are committed together,
 * and go back together.
 *
 * @param key see {@link FieldLayout#keyId}
 * @param times up to when each partition is complete, in milliseconds
 */
public record TableState(
        ReplayRecord replay,
        String key,
        Author author,
        Map<Integer, Position> positions,
        Map<Integer, SetAsideRows.Stored> setAside,
        Map<Integer, Long> times,
        FileAges ages) {
    /** Who has committed it, when, and how often that one commits. */
    public record Author(String cluster, String connector, long at, long interval) {}

    /** A reader who has every event of the partition before the offset is complete up to the time. */
    public record Mark(int partition, long offset, long time) {}

    /** 0 for none. */
    public long watermark() {
        return replay.done() && times.size() == replay.partitions() ? Collections.min(times.values()) : 0;
    }

    public Checkpoint checkpointOf(Set<Integer> partitions) {
        return new Checkpoint(replay.id(), only(positions, partitions), only(setAside, partitions));
    }

    private static <T> Map<Integer, T> only(Map<Integer, T> all, Set<Integer> partitions) {
        Map<Integer, T> some = new TreeMap<>(all);
        some.keySet().retainAll(partitions);
        return some;
    }

    /** @param isSound whether a position has missed no delete that matters */
    public TableState after(Checkpoint next, List<Mark> marks, Predicate<Position> isSound, FileAges nextAges) {
        Map<Integer, Position> nextPositions = new TreeMap<>(positions);
        Map<Integer, SetAsideRows.Stored> nextAside = new TreeMap<>(setAside);
        Map<Integer, Long> nextTimes = new TreeMap<>(times);
        next.positions().forEach((partition, position) -> {
            nextPositions.put(partition, position);
            nextAside.compute(partition, (unused, old) -> next.setAside().get(partition));
        });
        for (Mark mark : marks) {
            Position position = nextPositions.get(mark.partition());
            if (position != null
                    && position.offset() >= mark.offset()
                    && position.hasMetEveryRow()
                    && isSound.test(position)) {
                nextTimes.merge(mark.partition(), mark.time(), Math::max);
            }
        }
        boolean isDone =
                nextPositions.values().stream().filter(Position::hasMetEveryRow).count() == replay.partitions();
        return new TableState(
                isDone ? replay.finished(Set.of()) : replay,
                key,
                author,
                nextPositions,
                nextAside,
                nextTimes,
                nextAges);
    }

    /** Whether it has read less of a partition than the other, in one replay, and so may have older rows. */
    public boolean isBehind(TableState other) {
        return replay.id().equals(other.replay.id())
                && other.positions.entrySet().stream()
                        .anyMatch(each -> positions
                                        .getOrDefault(each.getKey(), each.getValue())
                                        .offset()
                                < each.getValue().offset());
    }

    public TableState withoutWatermark() {
        return new TableState(replay, key, author, positions, setAside, Map.of(), ages);
    }

    public TableState by(Author other) {
        return new TableState(replay, key, other, positions, setAside, times, ages);
    }
}
