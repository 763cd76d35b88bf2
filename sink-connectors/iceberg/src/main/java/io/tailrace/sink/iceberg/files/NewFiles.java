package io.tailrace.sink.iceberg.files;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/** The data files that one commit is going to add. They are numbered from 1, in the order in which they were begun. */
public final class NewFiles {
    /** Each has buffers for every column. */
    private static final int MOST_OPEN = 64;

    private static final long BYTES_OF_AN_OPEN_FILE = 128 << 10;

    private static final class Open {
        final DataWriter<StructLike> writer;
        final int number;
        int rows;

        Open(DataWriter<StructLike> writer, int number) {
            this.writer = writer;
            this.number = number;
        }
    }

    private final int count;
    private final BitSet mask;
    private final Map<PartitionKey, Open> open = new HashMap<>();

    /** One for each schema and partitioning so far; the last is the present one. */
    private final Deque<OverflowRows> overflows = new ArrayDeque<>();

    private final Map<Integer, DataFile> finished = new TreeMap<>();
    private @Nullable StagedTable table;
    private @Nullable PartitionKey partition;
    private int begun;

    /** See {@link FileNames#data}. */
    public NewFiles(int count, BitSet mask) {
        this.count = count;
        this.mask = mask;
    }

    /** The rows from here on have the schema and the partitioning of this state of the table. */
    public void use(StagedTable next) {
        TableMetadata wanted = next.current();
        if (table == null
                || table.current().currentSchemaId() != wanted.currentSchemaId()
                || table.current().defaultSpecId() != wanted.defaultSpecId()) {
            freeBuffers();
            overflows.add(new OverflowRows(next, count, mask));
            table = next;
            partition = new PartitionKey(wanted.spec(), wanted.schema());
        }
    }

    /** Returns the row's {@link RowPlace}. */
    public long write(StructLike row) {
        PartitionKey key = requireNonNull(partition);
        try {
            key.partition(row);
        } catch (ArithmeticException e) {
            throw new RejectedRowException("it holds a time that is too far away for the table's partitioning.");
        }
        Open file = open.get(key);
        if (file == null) {
            if (open.size() == MOST_OPEN || overflows.getLast().has(key)) {
                return overflows.getLast().write(row, key, () -> ++begun);
            }
            PartitionKey own = key.copy();
            file = new Open(
                    ParquetFiles.create(requireNonNull(table), table.current().spec(), own, count, mask), ++begun);
            open.put(own, file);
        }
        file.writer.write(row);
        return RowPlace.of(file.number, file.rows++);
    }

    /** At least what the open files hold in memory. */
    public long openBytes() {
        return open.values().stream()
                        .mapToLong(file -> BYTES_OF_AN_OPEN_FILE + file.writer.length())
                        .sum()
                + overflows.stream().mapToLong(OverflowRows::openBytes).sum();
    }

    /** Later rows go to new files. */
    public void freeBuffers() {
        open.values().forEach(file -> finished.put(file.number, ParquetFiles.finish(file.writer)));
        open.clear();
        overflows.forEach(OverflowRows::freeBuffers);
    }

    /** Returns all files, by number. No row may follow. */
    public Map<Integer, DataFile> finishAll() {
        freeBuffers();
        while (!overflows.isEmpty()) {
            overflows.remove().finishInto(finished);
        }
        return finished;
    }
}
