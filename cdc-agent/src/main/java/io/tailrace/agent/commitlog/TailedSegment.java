package io.tailrace.agent.commitlog;

import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.SegmentFile;
import io.tailrace.agent.commitlog.segment.SegmentIndex;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.SegmentReader;
import io.tailrace.agent.commitlog.segment.SegmentReader.Stop;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.support.clocks.Interval;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;

/** The life of one segment in {@code cdc_raw}: whether Cassandra is done with it, and how fresh our reading of it is. */
final class TailedSegment implements Closeable {
    static final long NEVER = 0;
    private static final Duration QUIET_POLL = Duration.ofSeconds(1);
    /** Cassandra unlinks a segment without CDC data twice, and must not find that we were quicker. */
    static final long ABANDONED_AFTER_MILLIS = 5000;

    private static final int BUDGET_BYTES = 1 << 20;

    private final Path path;
    private final Path indexPath;
    private final TailOptions options;
    private final SegmentReader reader;
    private SegmentIndex index = SegmentIndex.NONE;
    private boolean done;
    private boolean drained;
    private long polledAt = NEVER;
    private long supersededAt = NEVER;
    private long soleLinkSince = NEVER;
    private long readUpTo = NEVER;
    private long tail = -1;
    private long tailSeenAt = NEVER;
    private long previousTailSeenAt = NEVER;

    TailedSegment(SegmentFile file, SegmentName name, long resumeAt, TailOptions options) {
        this.path = file.path();
        this.indexPath = path.resolveSibling(name.indexName());
        this.options = options;
        this.reader = new SegmentReader(file, name, resumeAt, options);
    }

    /**
     * Reads on, and says whether more is waiting.
     *
     * @param superseded whether a later segment holds data
     * @param inCdcRaw false once the file is spooled or removed: it is whole then, and stays readable while it is open
     */
    boolean poll(long now, boolean superseded, boolean inCdcRaw, EntryHandler handler) throws IOException {
        // Segments without CDC data linger by the hundred until their tables are flushed.
        if (done || (inCdcRaw && isQuiet() && !Interval.hasElapsed(QUIET_POLL, polledAt, now))) {
            return false;
        }
        polledAt = now;
        if (superseded && supersededAt == NEVER) {
            supersededAt = now;
        }
        index = index.reread(indexPath);
        boolean finished = index.completed() || !inCdcRaw || (superseded && isAbandoned(now));
        Stop stop = reader.read(index, finished, BUDGET_BYTES, handler);
        done = finished && stop == Stop.TAIL;
        drained = stop == Stop.TAIL && (done || !options.hiddenFor().isZero() || !reader.hasUnmarkedEntries());
        if (drained) {
            readUpTo = now;
        } else if (stop == Stop.TAIL && reader.position() != tail) {
            // What was logged when a tail was seen lies in that section or, if it was just being closed, in the next.
            readUpTo = Math.max(readUpTo, previousTailSeenAt);
            previousTailSeenAt = tailSeenAt;
            tailSeenAt = now;
            tail = reader.position();
        }
        if (done) {
            reader.close();
        }
        return stop == Stop.MORE;
    }

    /**
     * A segment of an earlier run that needed no replay is never marked completed. It shows by having lost its other
     * hard link, the one in the commit log directory.
     */
    private boolean isAbandoned(long now) throws IOException {
        try {
            if (!Integer.valueOf(1).equals(Files.getAttribute(path, "unix:nlink"))) {
                soleLinkSince = NEVER;
                return false;
            }
        } catch (NoSuchFileException | UnsupportedOperationException e) {
            return false;
        }
        if (soleLinkSince == NEVER) {
            soleLinkSince = now;
        }
        return now - soleLinkSince >= ABANDONED_AFTER_MILLIS;
    }

    /** A write that was under way when the next segment began has ended by now. */
    private boolean isQuiet() {
        return drained && supersededAt != NEVER && polledAt - supersededAt >= QUIET_POLL.toMillis();
    }

    void forgetTimes() {
        readUpTo = NEVER;
        tailSeenAt = NEVER;
        previousTailSeenAt = NEVER;
        supersededAt = NEVER;
        soleLinkSince = NEVER;
    }

    boolean hasNews(boolean superseded) throws IOException {
        return !done && !(superseded && drained) && reader.hasNewSection();
    }

    /** The time before which all that was logged here has been handed over. */
    long readUpTo(long now) {
        return drained ? now : readUpTo;
    }

    long position() {
        return reader.position();
    }

    boolean hasData() {
        return reader.hasData();
    }

    /** Whether it is complete and has been handed over to its end. */
    boolean isDone() {
        return done;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
