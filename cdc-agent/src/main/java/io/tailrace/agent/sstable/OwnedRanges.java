package io.tailrace.agent.sstable;

import io.tailrace.core.bytes.ByteString;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The partitions that a node replicates. Until {@code nodetool cleanup} its files also hold others, which get no more
 * writes or deletions, and would bring deleted rows back.
 */
public final class OwnedRanges {
    /**
     * The tokens above one, up to and including another, as Cassandra prints them. Unless the second is the greater,
     * the range goes round the end of the ring.
     */
    public record Range(String after, String upTo) {}

    private final Partitioner partitioner;

    /** Whether the tokens just above each bound are owned. */
    private final NavigableMap<ByteString, Boolean> ownedAbove = new TreeMap<>();

    private final boolean ownsLowest;

    private OwnedRanges(Partitioner partitioner, Collection<Range> ranges) {
        this.partitioner = partitioner;
        NavigableMap<ByteString, Integer> steps = new TreeMap<>();
        int covering = 0;
        for (Range range : ranges) {
            ByteString after = partitioner.parse(range.after());
            ByteString upTo = partitioner.parse(range.upTo());
            steps.merge(after, 1, Integer::sum);
            steps.merge(upTo, -1, Integer::sum);
            covering += after.compareTo(upTo) >= 0 ? 1 : 0;
        }
        ownsLowest = covering > 0;
        for (Map.Entry<ByteString, Integer> step : steps.entrySet()) {
            covering += step.getValue();
            ownedAbove.put(step.getKey(), covering > 0);
        }
    }

    /**
     * The ranges may overlap.
     *
     * @throws io.tailrace.support.errors.SetupException if the partitioner is unknown
     */
    public static OwnedRanges of(String partitionerClassName, Collection<Range> ranges) {
        return new OwnedRanges(Partitioner.named(partitionerClassName), ranges);
    }

    boolean ownsToken(ByteString token) {
        Map.Entry<ByteString, Boolean> bound = ownedAbove.lowerEntry(token);
        return bound == null ? ownsLowest : bound.getValue();
    }

    Partitioner partitioner() {
        return partitioner;
    }
}
