package io.tailrace.agent.imports;

import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.jmx.NodeState;
import io.tailrace.agent.sstable.files.TableFiles;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.PeriodicTask;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the captured tables' SSTables for data that bypassed the commit log, and asks for the resync. A finding stands
 * until a snapshot is taken after it, so any number of imports during one resync cost one more.
 */
public final class ImportDetector implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ImportDetector.class);
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final int TRIES = 20;

    @FunctionalInterface
    public interface Snapshotting {
        /** Returns the snapshot's data files. */
        List<Path> take() throws IOException;
    }

    private record DueAudit(WatchedTable table, SSTableLedger.Period period, long until) {}

    private final LocalNode node;
    private final TableActivity activity;
    private final Supplier<NodeState> state;
    private final NodeRuns runs;
    private final InstantSource clock = InstantSource.system();
    private final ThrottledLog warnings = new ThrottledLog(clock);
    private final WatchedTables tables;
    private final PeriodicTask task;
    private List<Path> dataDirectories = List.of();
    private long caughtUpTo;

    public ImportDetector(LocalNode node, SegmentFolders segments, TableActivity activity, Supplier<NodeState> state)
            throws IOException {
        this.node = node;
        Path folder = Files.createDirectories(node.stateDir().resolve("sstables"));
        this.activity = activity;
        this.state = state;
        this.runs = new NodeRuns(folder, segments);
        this.tables = new WatchedTables(node, folder);
        lookAtRuns();
        this.task = new PeriodicTask("sstable-watch", this::pass);
    }

    /** Takes in what the log's thread has read. It is called before the offsets are stored, so that no count is lost. */
    public synchronized void count(long acknowledgedUpTo) throws IOException {
        tables.count();
        caughtUpTo = acknowledgedUpTo;
    }

    /** The resyncs to ask for. */
    public synchronized List<ControlRecord.Resync> requests() {
        return tables.requests();
    }

    /** Takes a snapshot, which answers for all that the node had loaded before it, and for all its files. */
    public void around(TableDefinition definition, List<Path> directories, Snapshotting snapshot) throws IOException {
        WatchedTable table;
        long logged;
        synchronized (this) {
            dataDirectories = directories.isEmpty() ? dataDirectories : directories;
            table = tables.watched(definition, false);
            scanUntilStable(table);
            table.ledger.finding = null;
            table.isBeingSnapshotted = true;
            logged = table.ledger.budget.logged();
        }
        try {
            Set<String> held = snapshot.take().stream().map(TableFiles::name).collect(Collectors.toSet());
            synchronized (this) {
                table.snapshotTaken(held, logged, () -> scanUntilStable(table), clock);
            }
        } finally {
            synchronized (this) {
                table.isBeingSnapshotted = false;
            }
        }
    }

    private void scanUntilStable(WatchedTable table) throws IOException {
        lookAtRuns();
        for (int i = 0; i < TRIES && !dataDirectories.isEmpty(); i++) {
            if (table.look(dataDirectories, node.id(), runs, clock.millis())) {
                return;
            }
        }
    }

    private synchronized void lookAtRuns() throws IOException {
        runs.look(() -> tables.all().forEach(table -> {
            table.ledger.nodeRestarted();
            table.storeAtNextLook();
        }));
    }

    private Duration pass() {
        NodeState known = state.get();
        List<WatchedTable> all;
        synchronized (this) {
            dataDirectories = node.id().equals(known.hostId()) ? known.dataDirectories() : dataDirectories;
            all = dataDirectories.isEmpty() ? List.of() : tables.all();
        }
        attempt(this::lookAtRuns);
        all.forEach(table -> attempt(() -> audit(look(table))));
        warnings.logDue();
        return PERIOD;
    }

    private void attempt(WatchedTable.Step step) {
        try {
            step.run();
        } catch (IOException | UnavailableException e) {
            if (!Thread.currentThread().isInterrupted()) {
                warnings.add(
                        "blind",
                        unused -> LOG.warn("Cannot check for imported SSTables, and will try again: {}", e.toString()));
            }
        }
    }

    private synchronized @Nullable DueAudit look(WatchedTable table) throws IOException {
        long now = clock.millis();
        if (table.isBeingSnapshotted || !tables.has(table) || !table.look(dataDirectories, node.id(), runs, now)) {
            return null;
        }
        SSTableLedger.Period period = table.ledger.period;
        return period != null && table.ledger.canAudit(now, caughtUpTo) ? new DueAudit(table, period, now) : null;
    }

    @SuppressWarnings("ReferenceEquality") // Each change makes a new period.
    private void audit(@Nullable DueAudit due) throws IOException {
        if (due == null || !activity.isDue()) {
            return;
        }
        WatchedTable table = due.table();
        TableActivity.Counts counts = activity.of(table.name, due.period(), due.until());
        synchronized (this) {
            // The counts are of these files only if they have stayed as they were.
            DueAudit still = look(table);
            if (still != null && still.period() == due.period()) {
                table.ledger.audit(due.period(), counts, due.until());
                table.store();
            }
        }
    }

    @Override
    public void close() throws IOException {
        task.close();
        activity.close();
        synchronized (this) {
            for (WatchedTable table : tables.all()) {
                table.store();
            }
        }
    }
}
