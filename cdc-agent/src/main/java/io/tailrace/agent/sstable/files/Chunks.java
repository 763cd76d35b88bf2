package io.tailrace.agent.sstable.files;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The plain bytes of a data file, in pieces of one size that each have a checksum. */
abstract sealed class Chunks permits CompressedChunks, PlainChunks {
    private static final int MAX_CHUNK_BYTES = 16 << 20;
    private static final int ENTRIES_PER_PAGE = 128;

    final Component data;
    final Component list;
    final int chunkSize;
    final long length;
    final long count;
    private final int entrySize;
    private ByteBuffer page = ByteBuffer.allocate(0);
    private long firstOnPage;

    /** @param list the file that ends with one entry for each chunk */
    Chunks(Component data, Component list, int chunkSize, long length, long count, int entrySize) throws IOException {
        this.data = data;
        this.list = list;
        this.chunkSize = chunkSize;
        this.length = length;
        this.count = count;
        this.entrySize = entrySize;
        if (chunkSize <= 0 || chunkSize > MAX_CHUNK_BYTES) {
            throw list.damaged("it gives a chunk size of " + chunkSize + " bytes, and the limit is 16 MiB");
        }
        if (length <= 0 || (length - 1) / chunkSize >= count) {
            throw mismatch("its length is wrong");
        }
    }

    /** The verified plain bytes of a chunk, from the buffer's start to its limit. */
    abstract ByteBuffer read(long index) throws IOException;

    /** Shows at once whether the file was cut short. Cassandra may list empty chunks after the last. */
    final Chunks verifyEnd() throws IOException {
        for (long index = (length - 1) / chunkSize; index < count; index++) {
            read(index);
        }
        return this;
    }

    final int plainSize(long index) {
        return (int) Math.max(0, Math.min(chunkSize, length - index * chunkSize));
    }

    /** The list is read in pages, since it grows with the file. */
    final long entry(long index) throws IOException {
        if (index < firstOnPage || (index - firstOnPage) * entrySize >= page.limit()) {
            long left = count - index;
            page = list.read(list.size() - left * entrySize, (int) Math.min(left, ENTRIES_PER_PAGE) * entrySize);
            firstOnPage = index;
        }
        int at = (int) (index - firstOnPage) * entrySize;
        return entrySize == Long.BYTES ? page.getLong(at) : page.getInt(at);
    }

    /** Nothing tells which of the two files is at fault. */
    final UnreadableSSTableException mismatch(String problem) {
        return data.damaged(problem + ", so it or " + list.path().getFileName() + " is damaged");
    }
}
