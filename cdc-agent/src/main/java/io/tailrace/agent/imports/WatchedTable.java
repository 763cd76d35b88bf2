package io.tailrace.agent.imports;

import io.tailrace.agent.sstable.SSTableOrigin;
import io.tailrace.agent.sstable.files.TableFiles;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.clocks.Interval;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Keeps one table's {@link SSTableLedger} in step with its folders, and on disk. */
final class WatchedTable {
    /** A folder's time is coarse, and does not show that a file was overwritten. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    private static final Duration LISTING_PERIOD = Duration.ofSeconds(30);

    @FunctionalInterface
    interface Step {
        void run() throws IOException;
    }

    final TableName name;
    final SSTableLedger ledger;
    final LedgerFile file;
    final UUID id;
    /** While a snapshot is being taken. */
    boolean isBeingSnapshotted;

    private boolean isUnstored = true;
    private long lookedAt;
    private long listedAt;
    private long quietFolderTime = -1;

    WatchedTable(TableName name, UUID id, SSTableLedger ledger, LedgerFile file) {
        this.name = name;
        this.id = id;
        this.ledger = ledger;
        this.file = file;
    }

    /** Returns false if the files would not hold still. */
    boolean look(List<Path> dataDirectories, UUID node, NodeRuns runs, long now) throws IOException {
        List<Path> folders = TableFiles.folders(dataDirectories, name, id);
        long folderTime = folders.stream()
                .mapToLong(folder -> folder.toFile().lastModified())
                .max()
                .orElse(0);
        if (folderTime != quietFolderTime || Interval.hasElapsed(LISTING_PERIOD, listedAt, now)) {
            TableFiles files = TableFiles.list(folders);
            if (files == null || !take(files, node, runs, now)) {
                return false;
            }
            listedAt = now;
            quietFolderTime = files.isBusy() || now - folderTime < SETTLED.toMillis() ? -1 : folderTime;
        }
        lookedAt = now;
        if (isUnstored) {
            store();
        }
        return true;
    }

    private boolean take(TableFiles files, UUID node, NodeRuns runs, long now) throws IOException {
        Map<SSTableLedger.File, SSTableOrigin> came = new HashMap<>();
        Set<SSTableLedger.File> went = new HashSet<>(ledger.files.keySet());
        try {
            for (Path path : files.live()) {
                SSTableLedger.File sstable = new SSTableLedger.File(TableFiles.name(path), Files.size(path));
                if (!went.remove(sstable)) {
                    came.put(sstable, SSTableOrigin.of(path, node));
                }
            }
        } catch (NoSuchFileException e) {
            return false;
        }
        isUnstored |= ledger.period == null || !came.isEmpty() || !went.isEmpty();
        ledger.segmentsAreBefore(runs.beyond());
        ledger.flushing(files.isFlushing());
        ledger.look(came, List.copyOf(went), runs::wasLogged, Interval.hasElapsed(SETTLED, lookedAt, now), now);
        return true;
    }

    /**
     * A snapshot answers for its own files, and for all that was logged before it.
     *
     * @param logged the budget's count from before it was taken
     */
    void snapshotTaken(Set<String> held, long logged, Step look, InstantSource clock) throws IOException {
        Set<SSTableLedger.File> older = Set.copyOf(ledger.files.keySet());
        ledger.foreignFiles.removeIf(sstable -> held.contains(sstable.name()));
        Set<SSTableLedger.File> unloaded = Set.copyOf(ledger.foreignFiles);
        look.run();
        ledger.foreignFiles.removeIf(sstable -> held.contains(sstable.name()));
        if (ledger.foreignFiles.equals(unloaded)) {
            ledger.finding = null;
        }
        older.stream()
                .filter(sstable -> ledger.files.containsKey(sstable) && !held.contains(sstable.name()))
                .forEach(ledger.foreignFiles::add);
        ledger.budget.flushedUpTo(logged);
        if (ledger.period != null) {
            ledger.restartPeriod(clock.millis());
        }
        store();
    }

    /** If this fails, the next look tries again. */
    void store() throws IOException {
        isUnstored = true;
        file.write(ledger);
        isUnstored = false;
    }

    void storeAtNextLook() {
        isUnstored = true;
    }
}
