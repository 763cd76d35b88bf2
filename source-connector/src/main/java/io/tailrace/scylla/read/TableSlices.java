package io.tailrace.scylla.read;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** One task's slices of one table, and their checkpoints in Connect. */
public final class TableSlices {
    private final TaskServices tools;
    private final TableName name;
    private final SortedMap<Integer, SliceReader> slices = new TreeMap<>();

    public TableSlices(TaskServices tools, TableName name, Map<Integer, SliceCheckpoint> stored) {
        this.tools = tools;
        this.name = name;
        stored.forEach((index, checkpoint) -> slices.put(index, new SliceReader(tools, index, checkpoint)));
    }

    public List<SliceReader> all() {
        return List.copyOf(slices.values());
    }

    public List<SliceCheckpoint> checkpoints() {
        return slices.values().stream().map(SliceReader::checkpoint).toList();
    }

    public boolean areComplete() {
        return slices.size() == tools.share().slices().size();
    }

    /** Empty while any slice lacks a checkpoint. */
    public OptionalLong least(ToLongFunction<SliceReader> time) {
        return areComplete() ? slices.values().stream().mapToLong(time).min() : OptionalLong.empty();
    }

    /** Begins a generation. A slice that can goes on where it is, so that sinks stay current during a resync. */
    public void join(CdcTable.Ready ready, long generation) {
        long now = tools.clock().millis();
        boolean wantsSnapshot = tools.settings().wantsFirstSnapshot() || !Generation.isFirstOfItsRows(generation);
        for (int index : tools.share().slices()) {
            SliceCheckpoint start = SliceCheckpoint.begin(ready, generation, index, wantsSnapshot, now);
            SliceReader slice = slices.get(index);
            if (slice != null
                    && !slice.checkpoint().hasLostWrites(ready, now)
                    && !Generation.isReset(slice.checkpoint().generation(), generation)) {
                slice.update(start.settledAt(slice.checkpoint().settled())
                        .withLogTtl(slice.checkpoint().logTtl()));
            } else {
                if (slice != null) {
                    slice.close();
                }
                slices.put(index, new SliceReader(tools, index, start));
            }
        }
    }

    public void store() {
        for (SliceReader slice : slices.values()) {
            SliceCheckpoint checkpoint = slice.checkpoint();
            tools.outbox().afterAcknowledged(() -> tools.publisher().store(name, slice.index(), checkpoint));
        }
    }

    /** The log has a gap from here on, so no checkpoint may outlive it. */
    public void forget() {
        for (SliceReader slice : slices.values()) {
            slice.close();
            tools.outbox().afterAcknowledged(() -> tools.publisher().store(name, slice.index(), null));
        }
        slices.clear();
    }
}
