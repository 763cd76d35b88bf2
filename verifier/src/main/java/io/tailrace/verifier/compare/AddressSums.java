package io.tailrace.verifier.compare;

import io.tailrace.sink.common.rows.Hashes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds where a sink may hold rows that the source lacks, in fixed memory (Bounded). The hashes of the addresses that the
 * source's rows led to are added up in buckets, and those that the sink lists are taken off. Only an address whose bucket
 * is then not zero can be extra, and only those are looked up in the source.
 */
final class AddressSums {
    private static final int BUCKET_BITS = 20;

    private final long[] sums = new long[1 << BUCKET_BITS];

    void expect(String address) {
        long hash = hash(address);
        sums[bucket(hash)] += hash;
    }

    void meet(String address) {
        long hash = hash(address);
        sums[bucket(hash)] -= hash;
    }

    boolean isBalanced() {
        return Arrays.stream(sums).allMatch(sum -> sum == 0);
    }

    boolean mayBeExtra(String address) {
        return sums[bucket(hash(address))] != 0;
    }

    private static int bucket(long hash) {
        return (int) (hash >>> (Long.SIZE - BUCKET_BITS));
    }

    private static long hash(String address) {
        return ByteBuffer.wrap(Hashes.sha256(address)).getLong();
    }
}
