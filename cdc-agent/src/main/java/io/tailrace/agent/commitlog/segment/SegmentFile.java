package io.tailrace.agent.commitlog.segment;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Positional reads of a file that another process is writing. Nothing is cached, so each read sees the newest bytes. */
public final class SegmentFile implements Closeable {
    /** The JDK keeps a native buffer as large as the largest single read. */
    private static final int MAX_READ = 256 << 10;

    private final Path path;
    private final FileChannel channel;
    private final ByteBuffer shared;

    /** Reads that fit use the shared buffer, and so are valid only until the next read of any file that shares it. */
    public SegmentFile(Path path, ByteBuffer shared) throws IOException {
        this.path = path;
        this.channel = FileChannel.open(path);
        this.shared = shared;
    }

    public long size() throws IOException {
        return channel.size();
    }

    public Path path() {
        return path;
    }

    int window() {
        return shared.capacity();
    }

    /** The bytes from position 0 of a heap buffer; fewer than asked for at the end of the file. */
    ByteBuffer read(long position, int length) throws IOException {
        ByteBuffer buffer = length <= shared.capacity() ? shared.clear() : ByteBuffer.allocate(length);
        while (buffer.position() < length) {
            buffer.limit(Math.min(length, buffer.position() + MAX_READ));
            if (channel.read(buffer, position + buffer.position()) < 0) {
                break;
            }
        }
        return buffer.flip();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
