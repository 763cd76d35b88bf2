package io.tailrace.sink.iceberg.values;

import io.tailrace.sink.common.rows.Hashes;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.iceberg.StructLike;

/** Stands for a row's key: 128 bits of SHA-256, so that nobody can choose a key that replaces another's row. */
public record KeyHash(long high, long low) {
    public static KeyHash of(StructLike key) {
        ByteBuffer digest = ByteBuffer.wrap(Hashes.sha256(ComparableText.of(key)));
        return new KeyHash(digest.getLong(), digest.getLong());
    }

    public static KeyHash parse(String text) {
        if (text.length() != 32) {
            throw new IllegalArgumentException("It is no key's hash");
        }
        return new KeyHash(HexFormat.fromHexDigitsToLong(text, 0, 16), HexFormat.fromHexDigitsToLong(text, 16, 32));
    }

    /** For a history, in which each version is a row. */
    public KeyHash at(long version) {
        // An odd multiplier spreads the versions of one key, and keeps them apart.
        return new KeyHash(high + version * 0x9E3779B97F4A7C15L, low);
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
