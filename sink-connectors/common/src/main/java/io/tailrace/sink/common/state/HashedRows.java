package io.tailrace.sink.common.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** A set of well-mixed hashes. A large one lies in temporary files, so a sweep's heap does not grow with its table. */
public final class HashedRows {
    private static final int SHARD_BITS = 6;
    private static final int FIRST_SLOTS = 64;
    private static final int HEAP_SLOTS = 1 << 14;

    private final LongBuffer[] shards = new LongBuffer[1 << SHARD_BITS];
    private final int[] sizes = new int[shards.length];

    public HashedRows() {
        Arrays.setAll(shards, shard -> allocate(FIRST_SLOTS));
    }

    void add(long hash) {
        int shard = shardOf(hash);
        if (put(shards[shard], nonZero(hash)) && ++sizes[shard] > shards[shard].capacity() / 4 * 3) {
            LongBuffer old = shards[shard];
            shards[shard] = allocate(2 * old.capacity());
            for (int slot = 0; slot < old.capacity(); slot++) {
                if (old.get(slot) != 0) {
                    put(shards[shard], old.get(slot));
                }
            }
        }
    }

    public boolean contains(long hash) {
        LongBuffer slots = shards[shardOf(hash)];
        return slots.get(slotOf(slots, nonZero(hash))) != 0;
    }

    public boolean isEmpty() {
        return Arrays.stream(sizes).allMatch(size -> size == 0);
    }

    private static boolean put(LongBuffer slots, long hash) {
        int slot = slotOf(slots, hash);
        boolean isNew = slots.get(slot) == 0;
        slots.put(slot, hash);
        return isNew;
    }

    /** The one that holds it, or the free one that would. */
    private static int slotOf(LongBuffer slots, long hash) {
        int mask = slots.capacity() - 1;
        int slot = (int) hash & mask;
        while (slots.get(slot) != 0 && slots.get(slot) != hash) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private static int shardOf(long hash) {
        return (int) (hash >>> (Long.SIZE - SHARD_BITS));
    }

    /** Zero marks a free slot. */
    private static long nonZero(long hash) {
        return hash == 0 ? 1 : hash;
    }

    private static LongBuffer allocate(int slots) {
        if (slots <= HEAP_SLOTS) {
            return LongBuffer.allocate(slots);
        }
        try (FileChannel file = FileChannel.open(
                Files.createTempFile("tailrace-sweep", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            return file.map(FileChannel.MapMode.READ_WRITE, 0, (long) slots * Long.BYTES)
                    .asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "A sweep needs up to 32 bytes a row in the worker's java.io.tmpdir: " + e, e);
        }
    }
}
