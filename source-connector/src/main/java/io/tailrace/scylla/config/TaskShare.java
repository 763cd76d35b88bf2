package io.tailrace.scylla.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.cql.TokenRange;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One task's part of the work. The token ring is cut into a fixed number of slices, and offsets are kept by slice, so
 * they hold for any number of tasks. A slice has the streams whose tokens lie in it, and that range of each snapshot.
 *
 * <p>To the reconciler each task is a node. Its id holds the number of tasks, so what a task reported under another
 * split of the work never counts for this one.
 */
public record TaskShare(String connector, int task, int tasks) {
    /** Stored offsets rest on this number. */
    public static final int SLICES = 32;

    private static final List<TokenRange> RANGES = TokenRange.RING.split(SLICES);

    public static TokenRange range(int slice) {
        return RANGES.get(slice);
    }

    public static int sliceOf(long token) {
        int slice = 0;
        while (token > range(slice).upTo()) {
            slice++;
        }
        return slice;
    }

    /** Neighbours, because a few tablets lie evenly around the ring, and would all fall to one task if dealt in turn. */
    public List<Integer> slices() {
        return IntStream.range(0, SLICES)
                .filter(slice -> slice * tasks / SLICES == task)
                .boxed()
                .toList();
    }

    public UUID node() {
        return node(task);
    }

    public Set<UUID> peers() {
        return IntStream.range(0, tasks)
                .filter(other -> other != task)
                .mapToObj(this::node)
                .collect(Collectors.toSet());
    }

    /** Whether the node is one of this connector's tasks, now or under another split. */
    public boolean isKin(UUID node) {
        return node.getMostSignificantBits() == node().getMostSignificantBits();
    }

    private UUID node(int index) {
        return new UUID(
                UUID.nameUUIDFromBytes(connector.getBytes(UTF_8)).getMostSignificantBits(),
                (long) tasks << Integer.SIZE | index);
    }
}
