package io.tailrace.scylla.capture;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.read.LateWriteSweep;
import io.tailrace.scylla.read.SliceReader;
import io.tailrace.scylla.read.SnapshotScan;
import io.tailrace.scylla.read.TableSlices;
import io.tailrace.scylla.read.TaskServices;
import io.tailrace.scylla.task.TableBackoff;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listed table in one task: starts and stops its reading, and keeps its generation up to date. */
final class ListedTable {
    private static final Logger LOG = LoggerFactory.getLogger(ListedTable.class);
    private static final long STORE_MILLIS = 5_000;

    /** The reading of one generation. */
    private record Run(long generation, SnapshotScan snapshot, LateWriteSweep sweep) {
        void close() {
            snapshot.close();
            sweep.close();
        }
    }

    private final TaskServices tools;
    private final TableName name;
    private final TableBackoff trouble;
    private final TaskAnnouncer announcer;
    private final TableSlices slices;
    private final LogGaps gaps = new LogGaps();
    private CdcTable.@Nullable Ready source;
    private @Nullable Run run;
    private boolean isStopped;
    private boolean isProbing;
    private long storedAt;
    private int turn;

    ListedTable(TaskServices tools, TableName name, Map<Integer, SliceCheckpoint> stored) {
        this.tools = tools;
        this.name = name;
        this.trouble = new TableBackoff(name.toString(), tools.clock());
        this.announcer = new TaskAnnouncer(tools, name);
        this.slices = new TableSlices(tools, name, stored);
    }

    void review(CdcTable sighting, ControlLog control) {
        if (sighting instanceof CdcTable.Missing) {
            trouble.report("there is no such table. Make it, or take it off " + ScyllaSettings.TABLES + ".");
            stop(new CaptureStop(CaptureStop.Kind.DROPPED, ""), null, control);
        } else if (sighting instanceof CdcTable.Refused refused) {
            trouble.report(refused.stop().detail());
            stop(refused.stop(), refused.table(), control);
        } else if (sighting instanceof CdcTable.Unknown unknown) {
            trouble.report(unknown.failure());
            stopIfRefused(null, control);
        } else if (sighting instanceof CdcTable.Ready ready) {
            if (stopIfRefused(ready.table(), control)) {
                probe(ready);
            } else {
                follow(ready, control);
            }
        }
    }

    private boolean stopIfRefused(@Nullable TableDefinition table, ControlLog control) {
        trouble.refusal().ifPresent(cause -> stop(new CaptureStop(CaptureStop.Kind.IMPOSSIBLE, cause), table, control));
        return trouble.refusal().isPresent();
    }

    private void stop(CaptureStop stop, @Nullable TableDefinition present, ControlLog control) {
        forget();
        isStopped = true;
        announcer.stop(stop, present, control);
    }

    /** The table's return then starts a resync. */
    private void forget() {
        slices.forget();
        tools.publisher().forget(name);
        if (run != null) {
            run.close();
        }
        run = null;
        source = null;
    }

    /** Ends a refusal once all that could have caused it is allowed. */
    private void probe(CdcTable.Ready ready) {
        if (isProbing || !trouble.allowsTrying()) {
            return;
        }
        isProbing = true;
        tools.jobs()
                .start(
                        () -> {
                            tools.catalog().requireReadable(ready);
                            return ready.table();
                        },
                        table -> {
                            isProbing = false;
                            tools.publisher().prepare(table);
                            trouble.end();
                        },
                        failure -> {
                            isProbing = false;
                            trouble.report(failure);
                        });
    }

    private void follow(CdcTable.Ready ready, ControlLog control) {
        TableDefinition table = ready.table();
        if (slices.checkpoints().stream().anyMatch(slice -> !slice.tableId().equals(table.id()))) {
            forget();
        }
        TaskGenerations.Word word = TaskGenerations.Word.on(table, control);
        TaskGenerations.Decision decision = decide(ready, word);
        long generation = decision.generation();
        if (!decision.isResumed()) {
            slices.join(ready, generation);
        }
        if (run == null || !decision.isResumed()) {
            if (run != null) {
                run.close();
            }
            run = new Run(
                    generation, new SnapshotScan(tools, name, slices.all()), new LateWriteSweep(tools, slices.all()));
            LOG.info("Capturing {} in generation {}", name, generation);
        }
        if (source == null) {
            trouble.end();
        }
        source = ready;
        isStopped = false;
        slices.all().forEach(slice -> slice.note(ready));
        if (TaskGenerations.havePeersJoined(generation, tools.share(), word)) {
            run.snapshot().allHaveJoined();
        }
        SnapshotStatus progress = run.snapshot().status(trouble);
        prepare(table);
        boolean isNews = announcer
                .last()
                .filter(last ->
                        last.generation() == generation && last.snapshot().phase() == progress.phase())
                .isEmpty();
        announcer.progress(table, generation, progress);
        if (isNews || Math.abs(tools.clock().millis() - storedAt) >= STORE_MILLIS) {
            storedAt = tools.clock().millis();
            slices.store();
        }
    }

    private TaskGenerations.Decision decide(CdcTable.Ready ready, TaskGenerations.Word word) {
        Set<Long> reached = new HashSet<>();
        slices.checkpoints().forEach(slice -> reached.add(slice.generation()));
        announcer
                .last()
                .filter(last ->
                        last.table().id().equals(ready.table().id()) && !Generation.isDropped(last.generation()))
                .ifPresent(last -> reached.add(last.generation()));
        boolean isAtRest = run != null && TaskGenerations.areAllDone(run.generation(), tools.share(), word);
        Optional<String> gap =
                gaps.find(slices.checkpoints(), ready, isAtRest, tools.clock().millis());
        gap.ifPresent(cause -> LOG.warn("{} is resynced, since {}.", name, cause));
        // If Kafka has no word of a table that has checkpoints, it has lost what was published, too.
        boolean isUnheardOf = announcer.last().isEmpty() && word.reports().isEmpty();
        boolean isWhole = slices.areComplete() && gap.isEmpty() && !isUnheardOf;
        return TaskGenerations.decide(ready.table().id(), tools.share(), word, reached, isWhole);
    }

    /** So that the topic is there before the first write, and a refusal shows at once. */
    private void prepare(TableDefinition table) {
        try {
            if (trouble.allowsTrying()) {
                tools.publisher().prepare(table);
            }
        } catch (RuntimeException e) {
            trouble.report(e);
        }
    }

    /** Starts one query, if any is due. The slices take turns with the snapshot and the sweep. */
    boolean maybeRead() {
        if (source == null || run == null || !announcer.isAcknowledged(run.generation()) || !trouble.allowsTrying()) {
            return false;
        }
        List<SliceReader> all = slices.all();
        for (int tries = 0; tries <= all.size(); tries++) {
            turn = (turn + 1) % (all.size() + 1);
            if (turn == all.size()
                    ? run.sweep().maybeRead(source, trouble) || run.snapshot().maybeRead(source, trouble)
                    : all.get(turn).maybeRead(source, trouble)) {
                return true;
            }
        }
        return false;
    }

    /** Every slice has been read once up to this time. */
    long head() {
        return slices.least(SliceReader::head).orElse(Long.MAX_VALUE);
    }

    /**
     * Every write that was acknowledged before this time is published, if it came within the re-scan window. A table whose
     * stop is announced holds nothing back, and one without checkpoints holds back all.
     */
    long caughtUpTo() {
        return isStopped
                ? Long.MAX_VALUE
                : slices.least(slice -> slice.checkpoint().settled()).orElse(0);
    }

    boolean isStalled() {
        return source == null || trouble.lasting().isPresent();
    }
}
