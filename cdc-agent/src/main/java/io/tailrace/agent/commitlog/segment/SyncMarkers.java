package io.tailrace.agent.commitlog.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/** The chain of sync markers. Each starts a section, and is written once all of that section's entries are. */
public final class SyncMarkers {
    static final int BYTES = 8;
    static final long BLANK = -1;
    static final long BROKEN = -2;

    private final SegmentFile file;
    private final long id;
    private final CRC32 crc = new CRC32();
    private final ByteBuffer input = ByteBuffer.allocate(12);

    public SyncMarkers(SegmentFile file, long id) {
        this.file = file;
        this.id = id;
    }

    /** Where the section that starts here ends, or {@link #BLANK}, or {@link #BROKEN}. */
    public long next(long position, long fileSize) throws IOException {
        ByteBuffer marker = file.read(position, BYTES);
        if (marker.remaining() < BYTES || marker.getLong(0) == 0) {
            return BLANK;
        }
        return isMarker(marker, 0, position, fileSize) ? marker.getInt(0) : BROKEN;
    }

    /** The first sound marker after a position, or the file's size. A marker's checksum covers its own position. */
    long search(long after, long fileSize) throws IOException {
        for (long start = after + 1; start + BYTES <= fileSize; start += file.window() - BYTES + 1) {
            ByteBuffer window = file.read(start, file.window());
            for (int at = 0; at + BYTES <= window.limit(); at++) {
                if (isMarker(window, at, start + at, fileSize)) {
                    return start + at;
                }
            }
        }
        return fileSize;
    }

    private boolean isMarker(ByteBuffer bytes, int at, long position, long fileSize) {
        int next = bytes.getInt(at);
        if (next < position + BYTES || next > fileSize) {
            return false;
        }
        crc.reset();
        crc.update(input.clear()
                .putInt((int) id)
                .putInt((int) (id >>> 32))
                .putInt((int) position)
                .flip());
        return (int) crc.getValue() == bytes.getInt(at + 4);
    }
}
