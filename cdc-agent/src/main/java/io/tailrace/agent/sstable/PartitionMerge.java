package io.tailrace.agent.sstable;

import static java.util.Objects.requireNonNull;

import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.sstable.DataFileScanner.Item;
import io.tailrace.agent.sstable.DataFileScanner.PartitionHeader;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Counter;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Merges one partition from the files that hold it, a row at a time. Each step yields at most one change and nothing is
 * queued, so the files' places say exactly what is still to come.
 */
final class PartitionMerge {
    private static final Comparator<MergeInput> ORDER = (left, right) -> {
        int order = left.item().compareTo(right.item());
        return order != 0 ? order : Integer.compare(left.index, right.index);
    };

    private final TableLayout layout;
    private final TableDefinition table;
    private final List<MergeInput> sources;
    private final PartitionKey key;
    private final PriorityQueue<MergeInput> waiting;
    private final List<Row> versions = new ArrayList<>();
    private Deletion deletion = Deletion.NONE;

    /** Empty once returned. */
    private Row statics;

    /** The latest of the files' range deletions over the current place, unless the partition's hides it. */
    private Deletion range = Deletion.NONE;

    private @Nullable Item rangeStart;
    private int rangeFile;

    /** @param sources each before the same partition */
    PartitionMerge(TableLayout layout, List<MergeInput> sources) throws IOException {
        this.layout = layout;
        this.table = layout.definition();
        this.sources = sources;
        this.key = sources.get(0).key(layout.keyComponents());
        this.waiting = new PriorityQueue<>(sources.size(), ORDER);
        for (MergeInput source : sources) {
            PartitionHeader top = source.enter();
            deletion = deletion.merge(top.deletion());
            versions.add(top.statics());
            enqueue(source);
        }
        statics = mergeVersions(deletion);
    }

    /** Comes before all that {@link #next} returns. */
    @Nullable
    Change partitionDeletion() {
        return deletion.isNone() ? null : new Change.PartitionDeletion(key, deletion);
    }

    /** Null at the end. A range deletion comes at its end, after the rows that outlive it. */
    @Nullable
    Change next() throws IOException {
        while (!waiting.isEmpty()) {
            MergeInput first = waiting.element();
            Change change = first.item().marker() == null ? mergeRow(first.item()) : passMarkers(first);
            if (change != null) {
                return change;
            }
        }
        return statics.isEmpty() ? null : new Change.RowChange(key, null, Row.EMPTY, takeStatics());
    }

    private @Nullable Change mergeRow(Item item) throws IOException {
        while (isNext(item)) {
            MergeInput source = waiting.remove();
            versions.add(source.takeRow());
            enqueue(source);
        }
        Row row = mergeVersions(deletion.merge(range));
        if (row.isEmpty()) {
            return null;
        }
        // Sent before a live row, static cells would show as a row of their own for a moment.
        boolean carriesStatics =
                !statics.isEmpty() && row.isLive(this::isColumn, Instant.now().getEpochSecond());
        return new Change.RowChange(key, item.clustering(), row, carriesStatics ? takeStatics() : Row.EMPTY);
    }

    /** Hidden data goes first, or a hidden counter shard could live on inside a newer one. */
    private Row mergeVersions(Deletion covering) {
        Deletion own = Deletion.NONE;
        for (Row version : versions) {
            own = own.merge(version.deletion());
        }
        Row merged = own.timestamp() > covering.timestamp() ? new Row(null, own, Row.EMPTY.columns()) : Row.EMPTY;
        for (Row version : versions) {
            Row visible = table.withoutDropped(version).under(covering);
            merged = merged.isEmpty() ? visible : merged.merge(visible);
        }
        versions.clear();
        return layout.hasCounters() ? merged.mapColumns(PartitionMerge::withoutDeletedShards) : merged;
    }

    private static ColumnData withoutDeletedShards(String column, ColumnData data) {
        return data instanceof Counter counter && counter.tombstone() != null
                ? new Counter(counter.tombstone(), List.of())
                : data;
    }

    private @Nullable Change passMarkers(MergeInput first) throws IOException {
        Item item = first.item();
        while (isNext(item)) {
            MergeInput source = waiting.remove();
            source.pass();
            enqueue(source);
        }
        Deletion latest = latestRange();
        if (latest.equals(range)) {
            return null;
        }
        Change ended = rangeStart == null
                ? null
                : new Change.RangeDeletion(
                        key,
                        requireNonNull(rangeStart.marker()).asStart(),
                        requireNonNull(item.marker()).asEnd(),
                        range);
        range = latest;
        rangeStart = latest.isNone() ? null : item;
        rangeFile = first.index;
        return ended;
    }

    private Deletion latestRange() {
        Deletion latest = Deletion.NONE;
        for (MergeInput source : sources) {
            latest = latest.merge(source.rangeDeletion());
        }
        return latest.timestamp() > deletion.timestamp() ? latest : Deletion.NONE;
    }

    private boolean isNext(Item item) {
        return !waiting.isEmpty() && waiting.element().item().compareTo(item) == 0;
    }

    private void enqueue(MergeInput source) {
        if (source.hasItem()) {
            waiting.add(source);
        }
    }

    private boolean isColumn(String name) {
        return table.columns().stream().anyMatch(column -> column.name().equals(name));
    }

    private Row takeStatics() {
        Row taken = statics;
        statics = Row.EMPTY;
        return taken;
    }

    SnapshotCursor cursor(List<SnapshotCursor.Place> places) {
        return new SnapshotCursor(places, statics.isEmpty(), rangeFile, rangeStart == null ? 0 : rangeStart.offset());
    }

    /** Moves a new merge to where the cursor was taken. */
    void resume(SnapshotCursor cursor) throws IOException {
        waiting.clear();
        rangeFile = cursor.rangeFile();
        for (MergeInput source : sources) {
            if (source.index == rangeFile && cursor.rangeOffset() != 0) {
                rangeStart = source.itemAt(cursor.rangeOffset());
            }
            source.jumpTo(cursor.places().get(source.index));
            enqueue(source);
        }
        range = latestRange();
        if (cursor.staticsSent()) {
            statics = Row.EMPTY;
        }
    }
}
