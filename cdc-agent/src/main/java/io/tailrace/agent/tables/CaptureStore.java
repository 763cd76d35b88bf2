package io.tailrace.agent.tables;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every table's {@link TableCapture}, which the log's thread and the snapshots' thread share. A change is stored before it counts. */
public final class CaptureStore {
    private static final Logger LOG = LoggerFactory.getLogger(CaptureStore.class);

    private final CaptureFile file;
    private final Map<TableName, SnapshotStatus> progress = new HashMap<>();
    private volatile Map<TableName, TableCapture> tables;
    private volatile boolean areSnapshotsPaused;

    public CaptureStore(Path stateDir) {
        file = new CaptureFile(stateDir);
        tables = file.read();
    }

    public Map<TableName, TableCapture> all() {
        return tables;
    }

    /** See {@link TableCapture#generationOf}. */
    public long generationOf(TableDefinition table, long segment, long position) {
        TableCapture capture = tables.get(table.name());
        return capture == null ? Generation.NONE : capture.generationOf(table.id(), segment, position);
    }

    /** Lets the caller change a copy, which then takes the place of the present captures. */
    public synchronized void update(Consumer<Map<TableName, TableCapture>> change) throws IOException {
        Map<TableName, TableCapture> old = tables;
        Map<TableName, TableCapture> next = new HashMap<>(old);
        change.accept(next);
        if (next.equals(old)) {
            return;
        }
        file.write(next);
        tables = next;
        next.forEach((name, capture) -> {
            TableCapture before = old.get(name);
            if (before != null && before.generation() != capture.generation()) {
                progress.remove(name);
                LOG.info("{} goes to generation {}: {}", name, capture.generation(), why(before, capture));
            }
        });
    }

    private static String why(TableCapture before, TableCapture after) {
        if (Generation.isDropped(after.generation())) {
            return "it was dropped";
        }
        if (!before.tableId().equals(after.tableId()) || Generation.isDropped(before.generation())) {
            return "it was made again";
        }
        return Generation.isReset(before.generation(), after.generation()) ? "it was truncated" : "a resync begins";
    }

    public boolean isSnapshotting(TableName table, long generation) {
        TableCapture capture = tables.get(table);
        return capture != null
                && capture.generation() == generation
                && capture.stage() instanceof TableCapture.Snapshot;
    }

    /** The control topic keeps this, and so it is not stored. */
    public void pauseSnapshots(boolean arePaused) {
        if (arePaused != areSnapshotsPaused) {
            LOG.info(arePaused ? "Snapshots are paused, until " + SnapshotStatus.RESUMPTION : "Snapshots go on");
        }
        areSnapshotsPaused = arePaused;
    }

    public boolean areSnapshotsPaused() {
        return areSnapshotsPaused;
    }

    /** Stores how far a snapshot has come. Returns false, and stores nothing, if it is not wanted any more. */
    public synchronized boolean advance(TableName table, long generation, TableCapture.Stage stage) throws IOException {
        boolean wanted = isSnapshotting(table, generation);
        if (wanted) {
            update(next -> next.computeIfPresent(table, (name, capture) -> capture.at(stage)));
        }
        return wanted;
    }

    /** Sets what is announced of a snapshot until it is done. */
    public synchronized void report(TableName table, long generation, SnapshotStatus status) {
        if (isSnapshotting(table, generation)) {
            progress.put(table, status);
        }
    }

    public boolean awaitsSnapshot(Predicate<TableName> which) {
        return tables.entrySet().stream()
                .anyMatch(
                        table -> which.test(table.getKey()) && table.getValue().awaitsSnapshot());
    }

    /** For tables that lack changes. Called before the part of the log that shows it is let go. */
    public void requireResync(Predicate<TableName> which) throws IOException {
        update(next -> next.replaceAll((name, capture) -> which.test(name) ? capture.needingResync() : capture));
    }

    /** Called before a change of the table is skipped, so that the resync which makes up for it is not forgotten. */
    public void refuse(TableName table, String reason) throws IOException {
        update(next ->
                next.computeIfPresent(table, (name, capture) -> capture.at(new TableCapture.Impossible(reason))));
    }

    /** A sentence for each table that cannot be captured. */
    public List<String> impossible() {
        List<String> sentences = new ArrayList<>();
        tables.forEach((name, capture) -> stop(name, capture).ifPresent(stop -> sentences.add(stop.detail())));
        return sentences.stream().sorted().toList();
    }

    private static Optional<CaptureStop> stop(TableName name, TableCapture capture) {
        return capture.stage() instanceof TableCapture.Impossible impossible
                ? Optional.of(new CaptureStop(
                        CaptureStop.Kind.IMPOSSIBLE,
                        name + " cannot be captured: " + impossible.reason().replaceFirst("[.]?$", ".")))
                : Optional.empty();
    }

    /** Of a table whose capture is asked for. */
    public synchronized ControlRecord.Status status(UUID node, TableDefinition table) {
        TableCapture capture = requireNonNull(tables.get(table.name()));
        return new ControlRecord.Status(
                node,
                table,
                capture.generation(),
                // The next review starts the resync, and until then nothing may pass for complete.
                capture.needsResync() && capture.stage() instanceof TableCapture.Done
                        ? SnapshotStatus.waiting("its resync to begin")
                        : status(table.name(), capture.stage()),
                stop(table.name(), capture).orElse(null));
    }

    private SnapshotStatus status(TableName table, TableCapture.Stage stage) {
        if (stage instanceof TableCapture.Done done) {
            return SnapshotStatus.done(done.endOffsets());
        }
        if (stage instanceof TableCapture.Snapshot) {
            SnapshotStatus status = progress.getOrDefault(table, SnapshotStatus.waiting("its turn"));
            return areSnapshotsPaused ? status.paused() : status;
        }
        return SnapshotStatus.waiting(
                stage instanceof TableCapture.Impossible
                        ? "its capture to be possible"
                        : "the agent to catch up with the commit log");
    }
}
