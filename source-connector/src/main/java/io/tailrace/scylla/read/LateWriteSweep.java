package io.tailrace.scylla.read;

import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.offsets.GapMarks;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.TableBackoff;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one table's settled log again and again, a slice at a time, for writes that came later than the re-scan
 * window. Such a write stays in the log for the whole TTL from its arrival, so each pass has that long to find it.
 */
public final class LateWriteSweep {
    /** It rests this many times as long as it has read. */
    private static final int REST = 20;
    /** But never so long that a log's TTL holds fewer passes. */
    private static final int LEAST_PASSES = 4;

    private static final class Pass {
        final SliceReader slice;
        final SliceCheckpoint checkpoint;
        final long beganAt;
        SweepQuery.Cursor cursor;
        boolean isBeneathSnapshot;
        boolean hasLongerTtl;

        Pass(SliceReader slice, CdcTable.Ready source, long now) {
            this.slice = slice;
            this.checkpoint = slice.checkpoint();
            this.beganAt = now;
            this.cursor = new SweepQuery.Cursor(
                    source.streams()
                            .firstOpen(source.starts(), checkpoint.marks().swept() - SliceCheckpoint.FUTURE_MILLIS),
                    0,
                    null);
        }
    }

    private final TaskServices task;
    private final List<SliceReader> slices;
    private final QueryPool.Slot slot;
    private @Nullable Pass pass;
    private long readingMillis;
    private long passEndedAt;
    private Duration rest = Duration.ZERO;

    public LateWriteSweep(TaskServices task, List<SliceReader> slices, TableBackoff backoff) {
        this.task = task;
        this.slices = slices;
        this.slot = task.queries().slot(backoff);
    }

    public void close() {
        slot.close();
    }

    /** Starts the next query, if one is due. A log without a TTL does not tell when its rows came. */
    public boolean maybeRead(CdcTable.Ready source) {
        long now = task.clock().millis();
        if (!slot.isReady() || source.logTtl() == 0 || !Interval.hasElapsed(rest, passEndedAt, now)) {
            return false;
        }
        if (pass == null) {
            SliceReader oldest = slices.stream()
                    .min(Comparator.comparingLong(
                            slice -> slice.checkpoint().marks().swept()))
                    .orElseThrow();
            if (now - oldest.checkpoint().marks().swept()
                    < task.settings().timing().rescan()) {
                return false;
            }
            pass = new Pass(oldest, source, now);
        }
        Pass present = pass;
        SweepQuery query = new SweepQuery(
                task, source, present.slice.index(), present.checkpoint, present.slice.head(), present.cursor);
        slot.start(query::run, page -> take(page, present, source, now));
        return true;
    }

    private void take(SweepQuery.Result page, Pass present, CdcTable.Ready source, long askedAt) {
        page.late().forEach(entry -> present.slice.publish(page.table(), entry, true));
        present.isBeneathSnapshot |= page.isBeneathSnapshot();
        present.hasLongerTtl |= page.hasLongerTtl();
        long now = task.clock().millis();
        readingMillis += now - askedAt;
        if (page.next() != null) {
            present.cursor = page.next();
            return;
        }
        // A late write that lies in a backlog is left to a later pass, which tells when it came.
        GapMarks marks = present.slice
                .checkpoint()
                .marks()
                .sweptTo(Math.min(
                        present.beganAt,
                        present.checkpoint.settled() + task.settings().timing().rescan()));
        // Rows of a longer TTL all seem to have just come. The last of them starts the one resync that makes up for the
        // wait.
        boolean isStale = present.isBeneathSnapshot && !present.hasLongerTtl;
        present.slice.update(present.slice.checkpoint().with(isStale ? marks.stale() : marks));
        passEndedAt = now;
        rest = Duration.ofMillis(Math.min(REST * readingMillis, source.logTtl() / LEAST_PASSES / slices.size()));
        readingMillis = 0;
        pass = null;
    }
}
