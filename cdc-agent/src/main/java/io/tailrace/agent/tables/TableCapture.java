package io.tailrace.agent.tables;

import io.tailrace.agent.commitlog.Gap;
import io.tailrace.core.tables.Generation;
import io.tailrace.cql.Truncation;
import io.tailrace.pipeline.control.ControlLog.Report;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one table name is captured on this node. {@link #next} is the whole rule for generations, and compares no clocks.
 *
 * @param alteredAt as of the last look at {@code cdc_raw}
 * @param needsResync whether this generation lacks a change, which was undecodable or not logged. The resync waits
 *     for a snapshot that is under way, which would never finish under a series of such changes.
 */
public record TableCapture(
        UUID tableId,
        long generation,
        Truncation truncation,
        AlteredAt alteredAt,
        Concealment concealment,
        Stage stage,
        boolean needsResync) {
    /**
     * The write times of the rows that hold {@code cdc} and {@code durable_writes}. While both stay the same, neither
     * option has been switched off and on.
     *
     * @param keyspace 0 if it is not known
     */
    public record AlteredAt(long table, long keyspace) {
        boolean differsFrom(AlteredAt earlier) {
            return table != earlier.table || (earlier.keyspace != 0 && keyspace != earlier.keyspace);
        }
    }

    sealed interface Stage {}

    /** The table is there, and not captured. What was logged while it was is still published. */
    public record Off() implements Stage {}

    /** Its capture is asked for, and nothing of it can be published. */
    public record Impossible(String reason) implements Stage {}

    /** What was logged up to a time is left to the snapshot, so that a row which was deleted by then never shows. */
    public record Backlog(long until) implements Stage {}

    /** @param cursor null until a snapshot has been taken and some of it published */
    public record Snapshot(@Nullable String cursor, long published) implements Stage {
        public static final Snapshot DUE = new Snapshot(null, 0);
    }

    public record Done(List<Long> endOffsets) implements Stage {}

    /**
     * A captured table as the node has it now.
     *
     * @param createdWithCdc whether it was made with CDC on since the agent last read the schema: the log holds all of it then
     * @param wantsFirstSnapshot false under {@code snapshot.mode=never}
     * @param gap null if {@code cdc_raw} was not looked at this time
     */
    public record Observation(
            UUID tableId,
            Truncation truncation,
            AlteredAt alteredAt,
            boolean createdWithCdc,
            boolean wantsFirstSnapshot,
            @Nullable Gap gap,
            long now) {}

    /**
     * What the control topic says of the name.
     *
     * @param requested the generation that a resync of this table asks for
     */
    public record ClusterView(
            Collection<Report> reports, @Nullable Report ownReport, long requested) {
        long highest(Predicate<Report> which) {
            return reports.stream()
                    .filter(which)
                    .mapToLong(Report::generation)
                    .max()
                    .orElse(Generation.NONE);
        }
    }

    public static TableCapture next(@Nullable TableCapture own, Observation table, ClusterView others) {
        UUID id = table.tableId();
        TableCapture same = own != null && own.isOf(id) ? own : null;
        Predicate<Report> isOfThisTable =
                report -> report.tableId().equals(id) && !Generation.isDropped(report.generation());
        long generation;
        if (same != null) {
            generation = same.ownNext(table);
        } else {
            generation = Generation.afterReset(
                    Math.max(own == null ? Generation.NONE : own.generation, others.highest(isOfThisTable.negate())));
            // Having said something and forgotten it, the agent cannot know what it missed.
            Report forgotten = others.ownReport();
            generation = Math.max(
                    generation,
                    forgotten != null && isOfThisTable.test(forgotten) ? forgotten.generation() + 1 : Generation.NONE);
        }
        generation = Math.max(generation, Math.max(others.highest(isOfThisTable), others.requested()));
        // A node that lagged may have counted further for the table that had the name before.
        long predecessor =
                others.highest(report -> !report.tableId().equals(id) && Generation.isDropped(report.generation()));
        generation = Math.max(generation, Generation.afterReset(predecessor));

        if (same == null) {
            return new TableCapture(
                    id,
                    generation,
                    table.truncation(),
                    table.alteredAt(),
                    Concealment.NONE,
                    firstStage(table, generation),
                    false);
        }
        Stage stage = same.isStopped()
                ? new Backlog(table.now())
                : generation == same.generation || same.stage instanceof Backlog ? same.stage : Snapshot.DUE;
        // The record goes a moment before the table does, when that is dropped.
        Truncation truncation = table.truncation().equals(Truncation.NEVER) ? same.truncation : table.truncation();
        return new TableCapture(
                id,
                generation,
                truncation,
                table.gap() == null ? same.alteredAt : table.alteredAt(),
                same.concealment,
                stage,
                same.needsResync && generation == same.generation);
    }

    private long ownNext(Observation table) {
        if (!table.truncation().equals(truncation) && !table.truncation().equals(Truncation.NEVER)) {
            return Generation.afterReset(generation);
        }
        boolean missedChanges = isStopped()
                || table.gap() == Gap.LOST
                || (table.gap() == Gap.UNSEEN && table.alteredAt().differsFrom(alteredAt))
                || (needsResync && stage instanceof Done);
        return missedChanges ? generation + 1 : generation;
    }

    private static Stage firstStage(Observation table, long generation) {
        boolean mayHaveBeenUnlogged = table.gap() == Gap.UNSEEN
                && table.alteredAt().keyspace() > table.alteredAt().table();
        boolean allInLog = table.createdWithCdc() && table.gap() != Gap.LOST && !mayHaveBeenUnlogged;
        if (Generation.isFirstOfItsRows(generation) && (allInLog || !table.wantsFirstSnapshot())) {
            return new Done(List.of());
        }
        return allInLog ? Snapshot.DUE : new Backlog(table.now());
    }

    public TableCapture at(Stage other) {
        return new TableCapture(tableId, generation, truncation, alteredAt, concealment, other, needsResync);
    }

    /** A table that is gone needs no resync, and one whose next snapshot is still to be scheduled needs no further one. */
    TableCapture needingResync() {
        boolean isCovered = isStopped() || stage instanceof Backlog || Generation.isDropped(generation);
        return new TableCapture(tableId, generation, truncation, alteredAt, concealment, stage, !isCovered);
    }

    /** Whether a change of that generation is needless: its table is gone, has been resynced, or will be when it returns. */
    public boolean supersedes(long earlier) {
        return isStopped() || (generation > earlier && stage instanceof Done);
    }

    /** Whether a snapshot is due or under way. */
    public boolean awaitsSnapshot() {
        return !isStopped() && (needsResync || !(stage instanceof Done));
    }

    boolean isStopped() {
        return stage instanceof Off || stage instanceof Impossible;
    }

    /** Whether it is of this table, and not of one that had the name before. */
    public boolean isOf(UUID table) {
        return tableId.equals(table) && !Generation.isDropped(generation);
    }

    /** Goes to the next generation if this one has begun under a concealment that the present one cannot follow. */
    public TableCapture concealing(Concealment present, @Nullable TableCapture before) {
        boolean hasBegun = before != null && before.generation == generation;
        return hasBegun && present.needsResyncAfter(concealment, stage)
                ? new TableCapture(
                        tableId,
                        generation + 1,
                        truncation,
                        alteredAt,
                        present,
                        stage instanceof Backlog ? stage : Snapshot.DUE,
                        false)
                : new TableCapture(tableId, generation, truncation, alteredAt, present, stage, needsResync);
    }

    /** The snapshot is due once the backlog that is left to it has been passed. */
    public TableCapture afterCatchingUpTo(long time) {
        return stage instanceof Backlog backlog && backlog.until() <= time ? at(Snapshot.DUE) : this;
    }

    public TableCapture dropped() {
        return new TableCapture(
                tableId,
                Generation.afterDrop(generation),
                truncation,
                alteredAt,
                Concealment.NONE,
                new Done(List.of()),
                false);
    }

    /** The generation to publish a log entry under; {@link Generation#NONE} if it is gone, or left to the snapshot. */
    long generationOf(UUID table, long segment, long position) {
        boolean skipped = !isOf(table)
                || stage instanceof Backlog
                || stage instanceof Impossible
                || truncation.removed(segment, position);
        return skipped ? Generation.NONE : generation;
    }
}
