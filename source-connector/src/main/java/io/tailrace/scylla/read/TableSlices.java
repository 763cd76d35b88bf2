package io.tailrace.scylla.read;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.TableBackoff;
import java.util.List;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** One task's slices of one table, and their checkpoints in Connect. */
public final class TableSlices {
    private final TaskServices task;
    private final TableName name;
    private final TableBackoff backoff;
    private final SortedMap<Integer, SliceReader> slices = new TreeMap<>();

    public TableSlices(TaskServices task, TableName name, TableBackoff backoff) {
        this.task = task;
        this.name = name;
        this.backoff = backoff;
        task.checkpoints().of(name).forEach(this::open);
    }

    private void open(int index, SliceCheckpoint checkpoint) {
        SliceReader old = slices.put(index, new SliceReader(task, index, checkpoint, backoff));
        if (old != null) {
            old.close();
        }
    }

    public List<SliceReader> all() {
        return List.copyOf(slices.values());
    }

    public List<SliceCheckpoint> checkpoints() {
        return slices.values().stream().map(SliceReader::checkpoint).toList();
    }

    public boolean areComplete() {
        return slices.size() == task.share().slices().size();
    }

    /** Empty while any slice lacks a checkpoint. */
    public OptionalLong least(ToLongFunction<SliceReader> time) {
        return areComplete() ? slices.values().stream().mapToLong(time).min() : OptionalLong.empty();
    }

    /** Begins a generation. A slice that can goes on where it is, so that sinks stay current during a resync. */
    public void join(CdcTable.Ready ready, long generation) {
        long now = task.clock().millis();
        boolean wantsSnapshot = task.settings().wantsFirstSnapshot() || !Generation.isFirstOfItsRows(generation);
        for (int index : task.share().slices()) {
            SliceCheckpoint start = SliceCheckpoint.begin(ready, generation, index, wantsSnapshot, now);
            SliceReader slice = slices.get(index);
            if (slice != null
                    && !slice.checkpoint().hasLostWrites(ready, now)
                    && !Generation.isReset(slice.checkpoint().generation(), generation)) {
                slice.update(start.settledAt(slice.checkpoint().settled())
                        .withLogTtl(slice.checkpoint().logTtl()));
            } else {
                open(index, start);
            }
        }
    }

    public void store() {
        for (SliceReader slice : slices.values()) {
            SliceCheckpoint checkpoint = slice.checkpoint();
            task.publisher().afterAcknowledged(() -> task.checkpoints().store(name, slice.index(), checkpoint));
        }
    }

    /** The log has a gap from here on, so no checkpoint may outlive it. */
    public void forget() {
        for (SliceReader slice : slices.values()) {
            slice.close();
            task.publisher().afterAcknowledged(() -> task.checkpoints().store(name, slice.index(), null));
        }
        slices.clear();
    }
}
