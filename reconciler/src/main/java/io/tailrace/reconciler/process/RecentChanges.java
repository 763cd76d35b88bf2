package io.tailrace.reconciler.process;

import io.tailrace.events.ChangeReader;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Fingerprints of about the last million changes that the process merged, so that another replica's copy of one needs
 * neither decoding nor a read of the store. The merge is idempotent, so forgetting one costs only time.
 *
 * <p>A fingerprint is 128 bits of SHA-256, over all that the merge takes from an event. All tasks share the table, which
 * keeps memory <b>bounded</b>, and need no lock: a place that two of them write at once matches no change.
 */
public final class RecentChanges {
    /** A bucket is a cache line: four fingerprints of two words each, newest first. */
    private static final int BUCKET_WORDS = 8;

    private static final int BUCKETS = 1 << 18;

    public record Fingerprint(long high, long low) {
        private int bucket() {
            return ((int) high & (BUCKETS - 1)) * BUCKET_WORDS;
        }
    }

    /** Takes one task's fingerprints. No other task's are equal to them: its successor must repeat what it did not commit. */
    public static final class Fingerprinter {
        private final ByteBuffer salt = ByteBuffer.allocate(2 * Long.BYTES);
        private final MessageDigest digest;

        private Fingerprinter(long task) {
            salt.putLong(0, task);
            try {
                digest = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("Every JDK has SHA-256", e);
            }
        }

        /** @param edition see {@code Tables.edition}: a copy may go to a generation that the original did not reach */
        public Fingerprint of(ChangeReader.Content content, long edition) {
            digest.update(salt.putLong(Long.BYTES, edition).array());
            content.feed(digest);
            ByteBuffer hash = ByteBuffer.wrap(digest.digest());
            return new Fingerprint(hash.getLong(), hash.getLong());
        }
    }

    private final long[] words = new long[BUCKETS * BUCKET_WORDS];
    private final AtomicLong tasks = new AtomicLong();

    public Fingerprinter newFingerprinter() {
        return new Fingerprinter(tasks.incrementAndGet());
    }

    public boolean contains(Fingerprint change) {
        int bucket = change.bucket();
        for (int at = bucket; at < bucket + BUCKET_WORDS; at += 2) {
            if (words[at] == change.high() && words[at + 1] == change.low()) {
                return true;
            }
        }
        return false;
    }

    public void add(Fingerprint change) {
        int bucket = change.bucket();
        System.arraycopy(words, bucket, words, bucket + 2, BUCKET_WORDS - 2);
        words[bucket] = change.high();
        words[bucket + 1] = change.low();
    }
}
