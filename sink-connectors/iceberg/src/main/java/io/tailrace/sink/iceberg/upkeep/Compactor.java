package io.tailrace.sink.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.sink.iceberg.storage.FileNames;
import io.tailrace.sink.iceberg.values.ComparableText;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Compacts a task's share of a table: the files whose lowest Kafka partition it has. */
final class Compactor {
    /**
     * Files that may become one.
     *
     * @param isShared whether other tasks have rows in them, and must read the new file's keys too
     */
    private record Pile(int spec, String partition, boolean isShared) {}

    private final TableHandle handle;
    private final Duration orphanAge;

    Compactor(TableHandle handle, Duration orphanAge) {
        this.handle = handle;
        this.orphanAge = orphanAge;
    }

    /**
     * Does the piles in turn until the time is up, and commits them together. Returns how many those were.
     *
     * @param failed hears of each pile that cannot be rewritten
     */
    int compact(
            StagedTable table,
            Set<Integer> partitions,
            CompactionPlan.Patience patience,
            Deadline turn,
            Consumer<RuntimeException> failed) {
        TableHead head = TableHead.of(table.current());
        TableState state = head.state();
        if (state == null || head.isTampered()) {
            return 0;
        }
        long begunAt = table.now();
        LiveFiles live = new LiveFiles(table, head.snapshot());
        BitSet own = FileNames.mask(partitions);
        Map<Pile, List<CompactionPlan.Candidate<FileScanTask>>> piles = new HashMap<>();
        for (FileScanTask file : live.all()) {
            BitSet mask =
                    FileNames.maskOf(file.file().location(), state.replay().partitions());
            if (partitions.contains(mask.nextSetBit(0)) && isRewritable(file)) {
                mask.andNot(own);
                piles.computeIfAbsent(
                                new Pile(
                                        file.file().specId(),
                                        ComparableText.of(file.file().partition()),
                                        !mask.isEmpty()),
                                pile -> new ArrayList<>())
                        .add(candidate(table.current(), state, file));
            }
        }
        long target = table.current()
                .propertyAsLong(
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
        List<Compaction> written = new ArrayList<>();
        for (List<CompactionPlan.Candidate<FileScanTask>> pile : piles.values()) {
            List<FileScanTask> files = CompactionPlan.next(pile, target, patience);
            if (!files.isEmpty()
                    && (written.isEmpty() || !turn.hasPassed())
                    && !Thread.currentThread().isInterrupted()) {
                try {
                    written.add(new Compaction(table, state, live, files));
                } catch (RuntimeException e) {
                    failed.accept(e);
                }
            }
        }
        return written.isEmpty()
                ? 0
                : handle.inTurn(() -> commit(written, state.replay().id(), begunAt));
    }

    /** Leaves out those that a change of the table has made useless. */
    private int commit(List<Compaction> written, String replay, long begunAt) {
        StagedTable table = handle.open();
        if (table == null || table.now() - begunAt >= orphanAge.toMillis() / 2) {
            return 0;
        }
        TableHead head = TableHead.of(table.current());
        TableState state = head.state();
        // A snapshot of the sink's own would hide that another engine has changed rows.
        if (state == null || head.isTampered() || !state.replay().id().equals(replay)) {
            return 0;
        }
        LiveFiles live = new LiveFiles(table, head.snapshot());
        List<Compaction> useful =
                written.stream().filter(each -> each.holdsFor(live)).toList();
        if (!useful.isEmpty()) {
            RewriteFiles rewrite = table.table()
                    .newRewrite()
                    .toBranch(head.branch())
                    .validateFromSnapshot(requireNonNull(head.snapshot()).snapshotId());
            useful.forEach(each -> each.stage(table, live, rewrite));
            TableHead.commit(rewrite, state, TableHead.Kind.FILES);
            table.publish();
        }
        return useful.size();
    }

    /** A rewrite would lose another engine's equality deletes, in a table that is not replayed for them. */
    private static boolean isRewritable(FileScanTask file) {
        return file.file().format() == FileFormat.PARQUET
                && file.deletes().stream().allMatch(each -> each.content() == FileContent.POSITION_DELETES);
    }

    private static CompactionPlan.Candidate<FileScanTask> candidate(
            TableMetadata table, TableState state, FileScanTask task) {
        DataFile file = task.file();
        long deleted =
                task.deletes().stream().mapToLong(DeleteFile::recordCount).sum();
        boolean isAged = Objects.requireNonNullElse(file.fileSequenceNumber(), 0L)
                <= state.ages().aged();
        return new CompactionPlan.Candidate<>(
                task,
                file.fileSizeInBytes(),
                Math.min(1, (double) deleted / Math.max(1, file.recordCount())),
                isAged && (deleted > 0 || mayHoldDroppedColumns(table, file)));
    }

    private static boolean mayHoldDroppedColumns(TableMetadata table, DataFile file) {
        OptionalInt own = FileNames.schemaOf(file.location());
        return table.schemas().stream()
                .filter(schema -> own.isEmpty() || schema.schemaId() == own.getAsInt())
                .flatMap(schema -> schema.columns().stream())
                .anyMatch(column -> table.schema().findField(column.fieldId()) == null);
    }
}
