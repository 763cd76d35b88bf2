package io.tailrace.scylla.capture;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.read.LateWriteSweep;
import io.tailrace.scylla.read.SliceReader;
import io.tailrace.scylla.read.SnapshotScan;
import io.tailrace.scylla.read.TableSlices;
import io.tailrace.scylla.read.TaskServices;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.TableBackoff;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listed table in one task: starts and stops its reading, and keeps its generation up to date. */
final class ListedTable {
    private static final Logger LOG = LoggerFactory.getLogger(ListedTable.class);

    /** The reading of one generation. */
    private record Run(long generation, SnapshotScan snapshot, LateWriteSweep sweep) {}

    private final TaskServices task;
    private final TableName name;
    private final ControlLog control;
    private final TableBackoff backoff;
    private final TaskAnnouncer announcer;
    private final TableSlices slices;
    private final QueryPool.Slot probe;
    private final QueryPool.Slot tidying;
    private final LogGaps gaps = new LogGaps();
    private final Interval storing = new Interval(Duration.ofSeconds(5));
    private CdcTable.@Nullable Ready source;
    private @Nullable Run run;
    private boolean isStopped;
    private long tidiedGeneration;
    private int turn;

    ListedTable(TaskServices task, TableName name, ControlLog control) {
        this.task = task;
        this.name = name;
        this.control = control;
        this.backoff = new TableBackoff(name.toString(), task.clock());
        this.announcer = new TaskAnnouncer(task, name, control);
        this.slices = new TableSlices(task, name, backoff);
        this.probe = task.queries().slot(backoff);
        this.tidying = task.queries().slot(new TableBackoff("Removing the parked entries of " + name, task.clock()));
    }

    void review(CdcTable observed) {
        if (observed instanceof CdcTable.Missing) {
            backoff.report("there is no such table. Create it, or remove it from " + ScyllaSettings.TABLES + ".");
            stop(new CaptureStop(CaptureStop.Kind.DROPPED, ""), null);
        } else if (observed instanceof CdcTable.Refused refused) {
            backoff.report(refused.stop().detail());
            stop(refused.stop(), refused.table());
        } else if (observed instanceof CdcTable.Unknown unknown) {
            backoff.report(unknown.failure());
            stopIfRefused(null);
        } else if (observed instanceof CdcTable.Ready ready) {
            if (stopIfRefused(ready.table())) {
                probe(ready);
            } else {
                follow(ready);
            }
        }
    }

    private boolean stopIfRefused(@Nullable TableDefinition table) {
        backoff.refusal().ifPresent(cause -> stop(new CaptureStop(CaptureStop.Kind.IMPOSSIBLE, cause), table));
        return backoff.refusal().isPresent();
    }

    private void stop(CaptureStop stop, @Nullable TableDefinition present) {
        forget();
        isStopped = true;
        announcer.stop(stop, present);
    }

    /** The table's return then starts a resync. */
    private void forget() {
        slices.forget();
        task.publisher().forget(name);
        endRun();
        source = null;
    }

    private void endRun() {
        if (run != null) {
            run.snapshot().close();
            run.sweep().close();
            run = null;
        }
    }

    /** Ends a refusal once all that could have caused it is allowed. */
    private void probe(CdcTable.Ready ready) {
        if (probe.isReady()) {
            probe.start(() -> task.catalog().requireReadable(ready), table -> {
                task.publisher().prepare(table);
                backoff.end();
            });
        }
    }

    private void follow(CdcTable.Ready ready) {
        TableDefinition table = ready.table();
        if (slices.checkpoints().stream().anyMatch(slice -> !slice.tableId().equals(table.id()))) {
            forget();
        }
        TaskGenerations generations = TaskGenerations.of(table, task.share(), control);
        boolean isAtRest = run != null && generations.areAllDone(run.generation());
        TaskGenerations.Decision decision = decide(ready, generations, isAtRest);
        long generation = decision.generation();
        if (!decision.isResumed()) {
            slices.join(ready, generation);
        } else if (isAtRest && task.share().task() == 0 && !Generation.isFirstOfItsRows(generation)) {
            maybeTidyParked(generation);
        }
        if (run == null || !decision.isResumed()) {
            endRun();
            run = new Run(
                    generation,
                    new SnapshotScan(task, name, slices.all(), backoff),
                    new LateWriteSweep(task, slices.all(), backoff));
            LOG.info("Capturing {} in generation {}", name, generation);
        }
        if (source == null) {
            backoff.end();
        }
        source = ready;
        isStopped = false;
        slices.all().forEach(slice -> slice.note(ready));
        if (generations.havePeersJoined(generation)) {
            run.snapshot().allHaveJoined();
        }

        prepare(table);
        boolean isNews = announcer.progress(table, generation, run.snapshot().status());
        if (storing.tick(task.clock().millis()) || isNews) {
            slices.store();
        }
    }

    /** A finished resync has made up for what could not be decoded before it began. */
    private void maybeTidyParked(long generation) {
        if (tidiedGeneration != generation && tidying.isReady()) {
            long floor = slices.checkpoints().get(0).floor();
            tidying.start(
                    () -> {
                        task.publisher().discardEmptyParked(name, floor);
                        return generation;
                    },
                    done -> tidiedGeneration = done);
        }
    }

    private TaskGenerations.Decision decide(CdcTable.Ready ready, TaskGenerations generations, boolean isAtRest) {
        Set<Long> reached = new HashSet<>();
        slices.checkpoints().forEach(slice -> reached.add(slice.generation()));
        announcer
                .last()
                .filter(last ->
                        last.table().id().equals(ready.table().id()) && !Generation.isDropped(last.generation()))
                .ifPresent(last -> reached.add(last.generation()));
        Optional<String> gap =
                gaps.find(slices.checkpoints(), ready, isAtRest, task.clock().millis());
        gap.ifPresent(cause -> LOG.warn("{} is resynced, since {}.", name, cause));
        // If Kafka has no status of a table that has checkpoints, it has lost what was published, too.
        boolean isUnheardOf =
                announcer.last().isEmpty() && generations.reports().isEmpty();
        boolean isWhole = slices.areComplete() && gap.isEmpty() && !isUnheardOf;
        return generations.decide(reached, isWhole);
    }

    /** So that the topic is there before the first write, and a refusal shows at once. */
    private void prepare(TableDefinition table) {
        try {
            if (backoff.allowsTrying()) {
                task.publisher().prepare(table);
            }
        } catch (RuntimeException e) {
            backoff.report(e);
        }
    }

    /** Starts one query, if any is due. The slices take turns with the snapshot and the sweep. */
    boolean maybeRead() {
        if (source == null || run == null || !announcer.isAcknowledged(run.generation())) {
            return false;
        }
        List<SliceReader> all = slices.all();
        for (int tries = 0; tries <= all.size(); tries++) {
            turn = (turn + 1) % (all.size() + 1);
            if (turn == all.size()
                    ? run.sweep().maybeRead(source) || run.snapshot().maybeRead(source)
                    : all.get(turn).maybeRead(source)) {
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
        return source == null || backoff.lasting().isPresent();
    }
}
