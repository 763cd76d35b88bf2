package io.tailrace.agent.commitlog.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/** Checks the entries of one section and hands them over. */
final class EntryReader {
    private static final int PREFIX = 8;
    private static final int OVERHEAD = PREFIX + Integer.BYTES;

    /** The plain bytes of a segment, in a heap buffer that starts at 0. */
    interface Source {
        ByteBuffer read(long position, int length) throws IOException;
    }

    private final SegmentName segment;
    private final int window;
    private final CRC32 crc = new CRC32();

    EntryReader(SegmentName segment, int window) {
        this.segment = segment;
        this.window = window;
    }

    /**
     * Reads from {@code from} to {@code end}, and returns how far it came.
     *
     * @param durable whether the bytes are final. If not, a failed check may be a write in progress: reading stops there.
     */
    long read(Source source, long from, long end, boolean durable, EntryHandler handler) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(0);
        long bytesStart = from;
        long position = from;
        while (position < end) {
            long left = end - position;
            int at = (int) (position - bytesStart);
            if (bytes.limit() - at < PREFIX) {
                bytes = source.read(position, (int) Math.min(left, window));
                bytesStart = position;
                at = 0;
            }
            int size = checkedSize(bytes, at, left);
            if (size > 0 && bytes.limit() - at < size + OVERHEAD) {
                bytes = source.read(position, (int) Math.min(left, Math.max(window, size + OVERHEAD)));
                bytesStart = position;
                at = 0;
            }
            if (size <= 0 || bytes.limit() - at < size + OVERHEAD) {
                if (!durable) {
                    return position;
                }
                handler.damage(segment, position, "an entry's size fails its check", source.read(position, (int) left));
                return end;
            }
            crc.update(bytes.array(), bytes.arrayOffset() + at + PREFIX, size);
            if ((int) crc.getValue() == bytes.getInt(at + PREFIX + size)) {
                handler.mutation(
                        segment, position, ByteBuffer.wrap(bytes.array(), bytes.arrayOffset() + at + PREFIX, size));
            } else if (durable) {
                handler.damage(segment, position, "an entry fails its checksum", bytes.slice(at, size + OVERHEAD));
            } else {
                return position;
            }
            position += size + OVERHEAD;
        }
        return end;
    }

    /** The body's size, or 0 if it is not to be trusted. Leaves the size in the checksum, which goes on over the body. */
    private int checkedSize(ByteBuffer bytes, int at, long left) {
        if (bytes.limit() - at < PREFIX) {
            return 0;
        }
        crc.reset();
        crc.update(bytes.array(), bytes.arrayOffset() + at, Integer.BYTES);
        int size = bytes.getInt(at);
        return (int) crc.getValue() == bytes.getInt(at + Integer.BYTES) && size <= left - OVERHEAD ? size : 0;
    }
}
