package io.tailrace.agent.sstable.files;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The part of a data file's plain bytes that is in memory: about a chunk, or one row if that is larger. */
public final class ChunkWindow {
    private final Chunks chunks;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private long start;

    public ChunkWindow(Chunks chunks) {
        this.chunks = chunks;
    }

    public long length() {
        return chunks.length;
    }

    public long position() {
        return start + bytes.position();
    }

    public long remaining() {
        return length() - position();
    }

    /** A buffer with at least so many of the next bytes, or all that are left. Reading from it moves the position. */
    public ByteBuffer next(int wanted) throws IOException {
        if (bytes.remaining() < Math.min(wanted, remaining())) {
            long from = position();
            long lastChunk = (Math.min(from + wanted, length()) - 1) / chunks.chunkSize;
            long until = Math.min((lastChunk + 1) * chunks.chunkSize, length());
            ByteBuffer larger = ByteBuffer.allocate((int) (until - from)).put(bytes);
            while (larger.hasRemaining()) {
                long at = from + larger.position();
                larger.put(chunks.read(at / chunks.chunkSize).position((int) (at % chunks.chunkSize)));
            }
            bytes = larger.flip();
            start = from;
        }
        return bytes;
    }

    public void seek(long position) {
        if (position < 0 || position > length()) {
            throw new IllegalArgumentException("a position lies outside the file");
        }
        if (position >= start && position <= start + bytes.limit()) {
            bytes.position((int) (position - start));
        } else {
            releaseAt(position);
        }
    }

    /** Lets go of a large row. */
    public void shrink() {
        if (bytes.capacity() > 3L * chunks.chunkSize) {
            release();
        }
    }

    public void release() {
        releaseAt(position());
    }

    private void releaseAt(long position) {
        bytes = ByteBuffer.allocate(0);
        start = position;
    }
}
