package io.tailrace.agent.commitlog.segment;

import io.tailrace.agent.decode.Compression;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows one segment, section by section, while Cassandra writes it. */
public final class SegmentReader implements Closeable {
    private static final int MAX_SECTIONS = 8192;
    private static final int COMPRESSED_PREFIX = SyncMarkers.BYTES + Integer.BYTES;

    /** Why a read ended. */
    public enum Stop {
        /** The budget is spent. */
        MORE,
        /** Bytes that are not yet on disk fail a check, and may be whole at the next read. */
        UNSETTLED,
        /** All that can be read has been. */
        TAIL
    }

    /** File positions, then the same before compression. A section that is not sound lacks its marker. */
    private record Section(long start, long end, long plainStart, long plainEnd, boolean sound) {}

    private final SegmentName name;
    private final SegmentFile file;
    private final TailOptions options;
    private final SyncMarkers markers;
    private final EntryReader entries;
    private final long resumeAt;
    private @Nullable SegmentHeader header;
    private long position;
    private long plainPosition;
    private boolean plainPositionIsExact = true;
    private long entryPosition;

    /** Sections that end at or before {@code resumeAt} are stepped over. */
    public SegmentReader(SegmentFile file, SegmentName name, long resumeAt, TailOptions options) {
        this.name = name;
        this.file = file;
        this.options = options;
        this.markers = new SyncMarkers(file, name.id());
        this.entries = new EntryReader(name, file.window());
        this.resumeAt = resumeAt;
    }

    /** The file position before which everything has been handed over. */
    public long position() {
        return Math.max(position, resumeAt);
    }

    public boolean hasData() {
        return header != null && position > header.length();
    }

    /** Whether the marker at the tail has been written, which takes one read. */
    public boolean hasNewSection() throws IOException {
        return header != null && markers.next(position, Integer.MAX_VALUE) != SyncMarkers.BLANK;
    }

    /** Whether an entry waits behind the blank marker at the tail. */
    public boolean hasUnmarkedEntries() throws IOException {
        ByteBuffer next = file.read(position + SyncMarkers.BYTES, Long.BYTES);
        return header != null && next.remaining() == Long.BYTES && next.getLong(0) != 0;
    }

    /**
     * Hands over about {@code budget} bytes of whole sections.
     *
     * @param index as read before this call
     * @param finished whether Cassandra had stopped writing to the segment before this call
     */
    public Stop read(SegmentIndex index, boolean finished, int budget, EntryHandler handler) throws IOException {
        long size = file.size();
        Stop stop = read(size, index.synced(), finished, budget, handler);
        if (finished && stop == Stop.TAIL && isCutShort(size, index)) {
            handler.beforeEntries();
            handler.damage(name, size, "the segment is shorter than its index says", ByteBuffer.allocate(0));
        }
        return stop;
    }

    /** A compressed segment's index counts bytes before compression, except after a replay: then it is the length. */
    private boolean isCutShort(long size, SegmentIndex index) {
        if (header == null || header.compression() == null) {
            return size < index.synced();
        }
        boolean endsAsIndexed = index.completed() ? plainPosition == index.synced() : plainPosition >= index.synced();
        return plainPositionIsExact && !endsAsIndexed && size != index.synced();
    }

    private Stop read(long size, long synced, boolean finished, int budget, EntryHandler handler) throws IOException {
        if (header == null) {
            header = SegmentHeader.read(file, name);
            if (header == null) {
                return readHeadless(size, synced, finished, handler);
            }
            position = header.length();
            plainPosition = position;
        }
        Compression compression = header.compression();
        List<Section> sections = new ArrayList<>();
        Stop stop = findSections(compression != null, size, synced, finished, budget, sections);
        if (!sections.isEmpty()) {
            handler.beforeEntries();
        }
        for (Section section : sections) {
            boolean durable = finished || section.plainEnd() <= synced;
            if (section.end() > resumeAt && !readSection(section, compression, durable, handler)) {
                return Stop.UNSETTLED;
            }
            position = section.end();
            plainPosition = section.plainEnd();
            plainPositionIsExact &= section.sound();
        }
        return stop;
    }

    /** A segment that was made ahead of need may never get its header. One with an index had it. */
    private Stop readHeadless(long size, long synced, boolean finished, EntryHandler handler) throws IOException {
        if (synced > 0 && !finished) {
            return Stop.UNSETTLED;
        }
        if (synced > 0 && position() < size) {
            handler.beforeEntries();
            damage(0, 0, size, "the segment's header fails its check", handler);
            position = size;
        }
        return Stop.TAIL;
    }

    private Stop findSections(
            boolean compressed, long size, long synced, boolean finished, int budget, List<Section> found)
            throws IOException {
        long start = position;
        long plainStart = plainPosition;
        while (plainStart - plainPosition < budget && found.size() < MAX_SECTIONS) {
            if (start >= size || (!finished && !options.readAhead() && plainStart >= synced)) {
                return Stop.TAIL;
            }
            long end = markers.next(start, size);
            // After a replay the index holds the file's length, however much of the file was used.
            if (end == SyncMarkers.BLANK && (plainStart >= synced || synced == size)) {
                return Stop.TAIL;
            }
            long plainLength = end < 0 || !compressed ? end - start : plainLength(start, end);
            boolean sound = end >= 0 && plainLength >= 0;
            if (!sound) {
                if (!finished && plainStart >= synced) {
                    return Stop.UNSETTLED;
                }
                end = markers.search(start, size);
                if (end == size && !finished) {
                    return Stop.UNSETTLED;
                }
                plainLength = end - start;
            }
            found.add(new Section(start, end, plainStart, plainStart + plainLength, sound));
            start = end;
            plainStart += plainLength;
        }
        return Stop.MORE;
    }

    /** No checksum covers this length, so it is bounded before anything is allocated. Negative if out of bounds. */
    private long plainLength(long start, long end) throws IOException {
        ByteBuffer prefix = file.read(start, (int) Math.min(COMPRESSED_PREFIX, end - start));
        int length = prefix.remaining() < COMPRESSED_PREFIX ? -1 : prefix.getInt(SyncMarkers.BYTES);
        return length < 0 || length > options.maxSectionBytes() ? -1 : (long) length + SyncMarkers.BYTES;
    }

    private boolean readSection(
            Section section, @Nullable Compression compression, boolean durable, EntryHandler handler)
            throws IOException {
        if (!section.sound()) {
            damage(section.plainStart(), section.start(), section.end(), "a sync marker fails its check", handler);
            return true;
        }
        long first = section.plainStart() + SyncMarkers.BYTES;
        EntryReader.Source source = file::read;
        if (compression != null && first < section.plainEnd()) {
            byte[] plain = new byte[(int) (section.plainEnd() - first)];
            ByteBuffer block = file.read(
                    section.start() + COMPRESSED_PREFIX, (int) (section.end() - section.start() - COMPRESSED_PREFIX));
            if (!compression.expand(block.array(), block.arrayOffset(), block.limit(), plain)) {
                if (durable) {
                    damage(
                            section.plainStart(),
                            section.start(),
                            section.end(),
                            "a section does not decompress",
                            handler);
                }
                return durable;
            }
            source = (at, length) ->
                    ByteBuffer.wrap(Arrays.copyOfRange(plain, (int) (at - first), (int) (at - first) + length));
        }
        entryPosition = entries.read(source, Math.max(first, entryPosition), section.plainEnd(), durable, handler);
        return entryPosition == section.plainEnd();
    }

    private void damage(long plainStart, long start, long end, String problem, EntryHandler handler)
            throws IOException {
        for (long at = start; at < end; at += options.maxSectionBytes()) {
            handler.damage(name, plainStart + at - start, problem, file.read(at, (int)
                    Math.min(end - at, options.maxSectionBytes())));
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
