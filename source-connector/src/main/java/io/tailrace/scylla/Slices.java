package io.tailrace.scylla;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** One task's slices of one table, and their checkpoints in Connect. */
final class Slices {
    private final Tools tools;
    private final TableName name;
    private final SortedMap<Integer, Slice> slices = new TreeMap<>();

    Slices(Tools tools, TableName name, Map<Integer, Checkpoint> stored) {
        this.tools = tools;
        this.name = name;
        stored.forEach((index, checkpoint) -> slices.put(index, new Slice(tools, index, checkpoint)));
    }

    List<Slice> all() {
        return List.copyOf(slices.values());
    }

    List<Checkpoint> checkpoints() {
        return slices.values().stream().map(Slice::checkpoint).toList();
    }

    boolean areComplete() {
        return slices.size() == tools.share().slices().size();
    }

    /** Empty while any slice lacks a checkpoint. */
    OptionalLong least(ToLongFunction<Slice> time) {
        return areComplete() ? slices.values().stream().mapToLong(time).min() : OptionalLong.empty();
    }

    /** Begins a generation. A slice that can goes on where it is, so that sinks stay current during a resync. */
    void join(Sighting.Ready ready, long generation) {
        long now = tools.clock().millis();
        boolean wantsSnapshot = tools.settings().wantsFirstSnapshot() || !Generation.isFirstOfItsRows(generation);
        for (int index : tools.share().slices()) {
            Checkpoint start = Checkpoint.begin(ready, generation, index, wantsSnapshot, now);
            Slice slice = slices.get(index);
            if (slice != null
                    && !slice.checkpoint().hasLostWrites(ready, now)
                    && !Generation.isReset(slice.checkpoint().generation(), generation)) {
                slice.update(start.settledAt(slice.checkpoint().settled())
                        .withLogTtl(slice.checkpoint().logTtl()));
            } else {
                if (slice != null) {
                    slice.close();
                }
                slices.put(index, new Slice(tools, index, start));
            }
        }
    }

    void store() {
        for (Slice slice : slices.values()) {
            Checkpoint checkpoint = slice.checkpoint();
            tools.outbox().afterAcknowledged(() -> tools.publisher().store(name, slice.index(), checkpoint));
        }
    }

    /** The log has a gap from here on, so no checkpoint may outlive it. */
    void forget() {
        for (Slice slice : slices.values()) {
            slice.close();
            tools.outbox().afterAcknowledged(() -> tools.publisher().store(name, slice.index(), null));
        }
        slices.clear();
    }
}
