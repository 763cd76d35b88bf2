package io.tailrace.agent.sstable.files;

import io.tailrace.agent.decode.Compression;
import io.tailrace.support.errors.SetupException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.nio.ByteBuffer;

/**
 * A compressed data file, in which each chunk is followed by its checksum. {@code CompressionInfo.db} says where they
 * start. It has no checksum of its own, but an error in it makes a chunk fail.
 */
final class CompressedChunks extends Chunks {
    private static final int MAX_HEADER_BYTES = 16 << 10;

    /** @param plainFrom a chunk of this size or more is not compressed, as {@code min_compress_ratio} asks */
    private record Header(String compressor, int chunkSize, int plainFrom, long length, int count) {}

    private final Compression compression;
    private final int plainFrom;

    private CompressedChunks(Component data, Component offsets, Header header) throws IOException {
        super(data, offsets, header.chunkSize(), header.length(), header.count(), Long.BYTES);
        plainFrom = header.plainFrom();
        try {
            compression = Compression.named(header.compressor());
        } catch (SetupException e) {
            throw new UnreadableSSTableException(
                    offsets.path(),
                    "it names the unknown compressor " + header.compressor(),
                    "Give the table LZ4, Snappy, Deflate, Zstd or no compression. "
                            + UnreadableSSTableException.REWRITE);
        }
    }

    static Chunks open(Component data, Component offsets) throws IOException {
        return new CompressedChunks(data, offsets, readHeader(offsets)).verifyEnd();
    }

    private static Header readHeader(Component offsets) throws IOException {
        byte[] start = offsets.read(0, (int) Math.min(offsets.size(), MAX_HEADER_BYTES))
                .array();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(start))) {
            String compressor = in.readUTF();
            for (int options = in.readInt(); options > 0; options--) {
                in.readUTF();
                in.readUTF();
            }
            Header header = new Header(compressor, in.readInt(), in.readInt(), in.readLong(), in.readInt());
            if (offsets.size() != start.length - in.available() + (long) header.count() * Long.BYTES) {
                throw offsets.damaged("its length does not fit its count of chunks");
            }
            return header;
        } catch (EOFException | UTFDataFormatException e) {
            throw offsets.damaged("its header is garbled");
        }
    }

    @Override
    ByteBuffer read(long index) throws IOException {
        long start = entry(index);
        long end = index + 1 < count ? entry(index + 1) : data.size();
        long stored = end - start - Integer.BYTES;
        // No compressor doubles its input.
        if (start < 0 || end < start || end > data.size() || stored < 0 || stored > 2L * chunkSize + 64) {
            throw mismatch("chunk " + index + " is out of place");
        }
        int size = (int) stored;
        ByteBuffer chunk = data.read(start, size + Integer.BYTES);
        if (Component.checksum(chunk, 0, size) != chunk.getInt(size)) {
            throw mismatch("chunk " + index + " fails its checksum");
        }
        int plainSize = plainSize(index);
        // A short chunk that is left uncompressed is padded, to be recognised.
        if (size >= plainFrom && size == Math.max(plainSize, plainFrom)) {
            return chunk.limit(plainSize);
        }
        byte[] plain = new byte[plainSize];
        if (!compression.expand(chunk.array(), chunk.arrayOffset(), size, plain)) {
            throw mismatch("chunk " + index + " does not expand to its size");
        }
        return ByteBuffer.wrap(plain);
    }
}
