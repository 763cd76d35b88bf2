package io.tailrace.scylla.read;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.log.LogDecoder;
import io.tailrace.scylla.log.LogEntry;
import io.tailrace.scylla.offsets.GapMarks;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.TableBackoff;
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
                            .firstOpen(source.starts(), checkpoint.vigil().swept() - SliceCheckpoint.FUTURE_MILLIS),
                    0,
                    null);
        }
    }

    private record Found(SweepQuery.Result page, TableDefinition table, List<LogEntry> entries) {}

    private final TaskServices tools;
    private final List<SliceReader> slices;
    private @Nullable Pass pass;
    private long readingMillis;
    private long restsUntil;
    private boolean isBusy;
    private boolean isClosed;

    public LateWriteSweep(TaskServices tools, List<SliceReader> slices) {
        this.tools = tools;
        this.slices = slices;
    }

    public void close() {
        isClosed = true;
    }

    /** Starts the next query, if one is due. A log without a TTL does not tell when its rows came. */
    public boolean maybeRead(CdcTable.Ready source, TableBackoff trouble) {
        long now = tools.clock().millis();
        if (isBusy || source.logTtl() == 0 || now < restsUntil) {
            return false;
        }
        if (pass == null) {
            SliceReader oldest = slices.stream()
                    .min(Comparator.comparingLong(
                            slice -> slice.checkpoint().vigil().swept()))
                    .orElseThrow();
            if (now - oldest.checkpoint().vigil().swept()
                    < tools.settings().timing().rescan()) {
                return false;
            }
            pass = new Pass(oldest, source, now);
        }
        Pass present = pass;
        SweepQuery query = new SweepQuery(tools, source, present.slice.index(), present.checkpoint, present.cursor);
        long head = present.slice.head();
        isBusy = true;
        tools.jobs().start(() -> read(query, head), found -> take(found, present, source, now), failure -> {
            isBusy = false;
            trouble.report(failure);
        });
        return true;
    }

    private Found read(SweepQuery query, long head) {
        SweepQuery.Result page = query.run();
        TableDefinition table = LogQuery.definitionOf(page.late(), query.source(), tools);
        BaseTableLookup readBack =
                new BaseTableLookup(tools.cluster(), table, query.source().defaultTtl());
        return new Found(
                page,
                table,
                new LogDecoder(table)
                        .decode(page.late()).stream()
                                .map(entry -> query.checkpoint().hasSnapshot() ? readBack.ofLate(entry, head) : entry)
                                .toList());
    }

    private void take(Found found, Pass present, CdcTable.Ready source, long askedAt) {
        isBusy = false;
        if (isClosed) {
            return;
        }
        present.slice.publishLate(found.table(), found.entries());
        present.isBeneathSnapshot |= found.page().isBeneathSnapshot();
        present.hasLongerTtl |= found.page().hasLongerTtl();
        long now = tools.clock().millis();
        readingMillis += now - askedAt;
        if (found.page().next() != null) {
            present.cursor = found.page().next();
            return;
        }
        // A late write that lies in a backlog is left to a later pass, which tells when it came.
        GapMarks vigil = present.slice
                .checkpoint()
                .vigil()
                .sweptTo(Math.min(
                        present.beganAt,
                        present.checkpoint.settled() + tools.settings().timing().rescan()));
        // Rows of a longer TTL all seem to have just come. The last of them starts the one resync that makes up for the
        // wait.
        boolean isStale = present.isBeneathSnapshot && !present.hasLongerTtl;
        present.slice.update(present.slice.checkpoint().with(isStale ? vigil.stale() : vigil));
        restsUntil = now + Math.min(REST * readingMillis, source.logTtl() / LEAST_PASSES / slices.size());
        readingMillis = 0;
        pass = null;
    }
}
