package io.tailrace.agent.commitlog;

import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.SegmentFile;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.pipeline.control.Heartbeat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Follows every segment in {@code cdc_raw} and the spool, oldest first. Several can be open for writing at once, so
 * each has its own position. Upholds <b>Bounded</b>: all share one window, which only a larger entry exceeds, and a
 * segment is opened only when its turn comes.
 */
public final class CommitLogTailer implements Closeable {
    private static final int WINDOW_BYTES = 256 << 10;

    /** No time after the last listing counts as read, so each heartbeat's period starts with one. */
    private static final long LISTING_MILLIS = Heartbeat.PERIOD.toMillis();

    private final SegmentFolders folders;
    private final TailOptions options;
    private final InstantSource clock;
    private final Map<Long, Long> positions;
    private final ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES);
    private final Map<SegmentName, TailedSegment> segments = new HashMap<>();
    private long newestWithData;
    private long readUpTo;
    private long readAt;
    private Map<SegmentName, Path> listed = Map.of();
    private long listedAt;
    private @Nullable LogProgress lastProgress;

    /** Resumes at the given positions. A segment that has none is read from its start. */
    public CommitLogTailer(
            SegmentFolders folders, Map<Long, Long> positions, TailOptions options, InstantSource clock) {
        this.folders = folders;
        this.positions = new HashMap<>(positions);
        this.options = options;
        this.clock = clock;
    }

    /**
     * As {@link #poll}, but while little happens it lists the folders only twice a second, and otherwise looks at the
     * tails of the segments being written. Cassandra makes each segment ahead of need, so it is known in time.
     */
    public LogProgress follow(EntryHandler handler) throws IOException {
        LogProgress last = lastProgress;
        if (last == null
                || last.more()
                || !last.done().isEmpty()
                || clock.millis() < readAt
                || clock.millis() / LISTING_MILLIS != listedAt / LISTING_MILLIS) {
            lastProgress = poll(handler);
        } else if (hasNews()) {
            lastProgress = readListed(handler);
        } else {
            return last;
        }
        return lastProgress;
    }

    private boolean hasNews() throws IOException {
        for (Map.Entry<SegmentName, TailedSegment> segment : segments.entrySet()) {
            if (segment.getValue().hasNews(segment.getKey().id() < newestWithData)) {
                return true;
            }
        }
        return false;
    }

    /** Hands over what is new, or about a megabyte of it. */
    public LogProgress poll(EntryHandler handler) throws IOException {
        listedAt = clock.millis();
        listed = folders.list();
        return readListed(handler);
    }

    private LogProgress readListed(EntryHandler handler) throws IOException {
        long now = clock.millis();
        if (now < readAt) {
            // The clock has stepped back, and the node logs under times that were said to be over.
            readUpTo = 0;
            segments.values().forEach(TailedSegment::forgetTimes);
        }
        readAt = now;
        Set<SegmentName> names = new TreeSet<>(listed.keySet());
        names.addAll(segments.keySet());
        List<SegmentName> done = new ArrayList<>();
        long upTo = Math.min(now, listedAt);
        boolean more = false;
        for (SegmentName name : names) {
            TailedSegment segment = segments.containsKey(name) ? segments.get(name) : open(name);
            if (segment == null) {
                continue;
            }
            boolean wasDone = segment.isDone();
            more = segment.poll(
                    now, name.id() < newestWithData, folders.cdcRaw().equals(listed.get(name)), handler);
            positions.put(name.id(), segment.position());
            newestWithData = Math.max(newestWithData, segment.hasData() ? name.id() : 0);
            upTo = Math.min(upTo, segment.readUpTo(now));
            if (segment.isDone() && !wasDone) {
                done.add(name);
            }
            if (more) {
                break;
            }
        }
        if (!more) {
            readUpTo = Math.max(readUpTo, upTo - options.hiddenFor().toMillis());
        }
        segments.entrySet().removeIf(entry -> entry.getValue().isDone() && !listed.containsKey(entry.getKey()));
        Set<Long> ids = new HashSet<>();
        listed.keySet().forEach(name -> ids.add(name.id()));
        segments.keySet().forEach(name -> ids.add(name.id()));
        positions.keySet().retainAll(ids);
        return new LogProgress(Map.copyOf(positions), done, readUpTo, more);
    }

    /** Null if it has gone since it was listed. */
    private @Nullable TailedSegment open(SegmentName name) throws IOException {
        SegmentFile file = folders.open(name, window);
        if (file != null) {
            segments.put(name, new TailedSegment(file, name, positions.getOrDefault(name.id(), 0L), options));
        }
        return segments.get(name);
    }

    /** Removes a segment that is done. */
    public void delete(SegmentName name) throws IOException {
        for (Path folder : folders.inOrder()) {
            SegmentFolders.delete(folder, name);
        }
        // If a restarting node links it again, it is a new segment to us.
        segments.remove(name);
    }

    @Override
    public void close() throws IOException {
        for (TailedSegment segment : segments.values()) {
            segment.close();
        }
    }
}
