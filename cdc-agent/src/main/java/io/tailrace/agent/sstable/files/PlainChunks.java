package io.tailrace.agent.sstable.files;

import java.io.IOException;
import java.nio.ByteBuffer;

/** An uncompressed data file. {@code CRC.db} holds the chunk size, then each chunk's checksum. */
final class PlainChunks extends Chunks {
    private PlainChunks(Component data, Component checksums, int chunkSize) throws IOException {
        super(data, checksums, chunkSize, data.size(), checksums.size() / Integer.BYTES - 1, Integer.BYTES);
    }

    static Chunks open(Component data, Component checksums) throws IOException {
        return new PlainChunks(data, checksums, checksums.read(0, Integer.BYTES).getInt()).verifyEnd();
    }

    @Override
    ByteBuffer read(long index) throws IOException {
        ByteBuffer chunk = data.read(Math.min(index * chunkSize, length), plainSize(index));
        if (Component.checksum(chunk, 0, chunk.limit()) != entry(index)) {
            throw mismatch("chunk " + index + " fails its checksum");
        }
        return chunk;
    }
}
