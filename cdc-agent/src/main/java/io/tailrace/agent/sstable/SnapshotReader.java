package io.tailrace.agent.sstable;

import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.sstable.files.SSTable;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The SSTables of one table, merged into changes, in token and clustering order. No file stays open between
 * reads. Not thread-safe.
 *
 * <ul>
 *   <li><b>Lossless:</b> tombstones and expired cells are returned too.
 *   <li>Nothing is returned that a tombstone in any of the files, or the drop of a column, hides.
 *   <li>A partition's deletion comes first. Its static cells come with its first live row, or else last.
 *   <li><b>Bounded:</b> it holds one row, and about a chunk of each file that spans the current token.
 * </ul>
 */
public final class SnapshotReader {
    private static final Comparator<MergeInput> ORDER = (left, right) -> {
        int order = left.partition().compareTo(right.partition());
        return order != 0 ? order : Integer.compare(left.index, right.index);
    };

    private final List<SSTable> files;
    private final TableLayout table;
    private final OwnedRanges owned;
    private final List<MergeInput> sources = new ArrayList<>();
    private final PriorityQueue<MergeInput> waiting = new PriorityQueue<>(ORDER);

    /** The files that hold the current partition. */
    private final List<MergeInput> current = new ArrayList<>();

    private @Nullable PartitionMerge merge;

    private SnapshotReader(List<SSTable> files, TableLayout table, OwnedRanges owned, SnapshotCursor from)
            throws IOException {
        this.files = files;
        this.table = table;
        this.owned = owned;
        for (int i = 0; i < files.size(); i++) {
            SnapshotCursor.Place place = from.places().get(i);
            MergeInput source =
                    new MergeInput(i, new DataFileScanner(files.get(i), table, owned.partitioner()), place.partition());
            sources.add(source);
            if (place.item() != 0) {
                current.add(source);
            } else if (source.hasPartition()) {
                waiting.add(source);
            }
        }
        if (!current.isEmpty()) {
            merge = new PartitionMerge(table, current);
            merge.resume(from);
        }
    }

    /**
     * @param table as it was when the snapshot was taken, or later
     * @param resume null, or what {@link #cursor} returned for the same files, in any order
     * @throws UnreadableSSTableException if a file is missing, damaged or of an unknown kind
     * @throws InvalidCursorException if {@code resume} is anything else
     */
    public static SnapshotReader open(
            List<Path> dataFiles, TableDefinition table, OwnedRanges owned, @Nullable String resume)
            throws IOException {
        List<SSTable> files = new ArrayList<>();
        for (Path path : dataFiles) {
            files.add(SSTable.at(path));
        }
        files.sort(Comparator.comparing((SSTable file) -> file.data().path().getFileName())
                .thenComparing(file -> file.data().path()));
        SnapshotCursor from = resume == null ? SnapshotCursor.start(files.size()) : SnapshotCursor.parse(resume, files);
        return new SnapshotReader(files, new TableLayout(table, true), owned, from);
    }

    /**
     * Null at the end. One call passes any amount of data that is hidden or not owned; an interrupt ends it.
     *
     * @throws UnreadableSSTableException after which the reader is of no more use
     */
    public @Nullable Change next() throws IOException {
        Change change = merge == null ? null : merge.next();
        while (change == null && nextPartition()) {
            if (owned.ownsToken(current.get(0).partition().token())) {
                merge = new PartitionMerge(table, current);
                change = merge.partitionDeletion();
                change = change == null ? merge.next() : change;
            } else {
                for (MergeInput source : current) {
                    source.enter();
                }
            }
        }
        return change;
    }

    private boolean nextPartition() throws IOException {
        merge = null;
        for (MergeInput source : current) {
            source.leave();
            if (source.hasPartition()) {
                waiting.add(source);
            }
        }
        current.clear();
        while (!waiting.isEmpty()
                && (current.isEmpty()
                        || waiting.element()
                                        .partition()
                                        .compareTo(current.get(0).partition())
                                == 0)) {
            current.add(waiting.remove());
        }
        return !current.isEmpty();
    }

    /**
     * Text from which {@link #open} goes on with exactly the changes that {@link #next} has not yet returned. It holds no
     * keys or values, and a few bytes for each file. It is not valid after a failure.
     */
    public String cursor() {
        List<SnapshotCursor.Place> places =
                sources.stream().map(MergeInput::place).toList();
        return (merge == null ? new SnapshotCursor(places, false, 0, 0) : merge.cursor(places)).toText(files);
    }

    /** From 0 to 1, by uncompressed bytes. */
    public double fractionRead() {
        long read = 0;
        long all = 0;
        for (MergeInput source : sources) {
            SnapshotCursor.Place place = source.place();
            read += Math.max(place.partition(), place.item());
            all += source.length();
        }
        return all == 0 ? 1 : (double) read / all;
    }
}
