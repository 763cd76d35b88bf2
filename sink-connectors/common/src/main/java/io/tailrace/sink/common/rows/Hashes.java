package io.tailrace.sink.common.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Stands in for names and keys that are too long for a target. */
public final class Hashes {
    /** Finding the algorithm takes longer than hashing a key. */
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(Hashes::newDigest);

    private Hashes() {}

    public static byte[] sha256(String text) {
        return SHA_256.get().digest(text.getBytes(UTF_8));
    }

    public static long number(String text) {
        return ByteBuffer.wrap(sha256(text)).getLong();
    }

    public static String name(String text) {
        return hex(text, 32);
    }

    /** The first digits of the hash, of which there are 64. */
    public static String hex(String text, int digits) {
        return HexFormat.of().formatHex(sha256(text), 0, digits / 2);
    }

    /** As much of the start as fits in so many bytes of UTF-8, with the ASCII ending after it. */
    public static String cutToFit(String start, String ending, int maxBytes) {
        ByteBuffer kept = ByteBuffer.allocate(maxBytes - ending.length());
        UTF_8.newEncoder().encode(CharBuffer.wrap(start), kept, true); // Stops between characters.
        return new String(kept.array(), 0, kept.position(), UTF_8) + ending;
    }

    private static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
