package io.tailrace.smt.select;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.events.encoding.InetText;
import io.tailrace.smt.where.Labels;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Replaces a value by its HMAC-SHA256, in the value's own type, so that no target needs another column. For one thread. */
final class Hasher {
    static final String TYPES =
            "hash takes text, ascii, blob, uuid, timeuuid, inet, bigint and varint, and lists and sets of them.";

    private static final Set<String> SCALARS =
            Set.of("text", "ascii", "blob", "uuid", "timeuuid", "inet", "bigint", "varint");
    private static final String ALGORITHM = "HmacSHA256";
    private static final int WIDE = 16;

    private final Mac mac;

    Hasher(String key) {
        try {
            mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static boolean takes(CqlType type) {
        return (type instanceof CqlType.ListOf || type instanceof CqlType.SetOf)
                ? takes(type.parts().get(0))
                : SCALARS.contains(type.toCql());
    }

    static boolean takes(Schema schema) {
        String type = String.valueOf(Labels.of(schema, CqlParameters.TYPE));
        return type.matches("list|set") ? takes(schema.valueSchema()) : SCALARS.contains(type);
    }

    @Nullable
    Object hash(Schema schema, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        if (value instanceof List<?> elements) {
            return elements.stream()
                    .map(element -> hash(schema.valueSchema(), element))
                    .toList();
        }
        byte[] hash = mac.doFinal(bytesOf(value));
        return switch (String.valueOf(Labels.of(schema, CqlParameters.TYPE))) {
            case "blob" -> hash;
            case "uuid", "timeuuid" -> uuid(hash).toString();
            case "inet" -> InetText.format(ByteString.wrap(Arrays.copyOf(hash, WIDE)));
            case "bigint" -> ByteBuffer.wrap(hash).getLong();
            case "varint" ->
                new Struct(schema).put("scale", 0).put("value", new BigInteger(1, hash, 0, WIDE).toByteArray());
            default -> HexFormat.of().formatHex(hash);
        };
    }

    private static byte[] bytesOf(Object value) {
        if (value instanceof ByteBuffer buffer) {
            return Utils.toArray(buffer);
        }
        if (value instanceof Struct number) {
            return new BigInteger(number.getBytes("value")).toString().getBytes(UTF_8);
        }
        return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
    }

    /** Of version 8, which RFC 9562 keeps for such uses. */
    private static UUID uuid(byte[] hash) {
        ByteBuffer bits = ByteBuffer.wrap(hash);
        return new UUID((bits.getLong() & ~0xf000L) | 0x8000L, (bits.getLong() & ~(0x3L << 62)) | Long.MIN_VALUE);
    }
}
