package io.tailrace.events.encoding;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.UUID;

/** A value as readable text. Compound values, blobs and durations come as hexadecimal. */
public final class ValueText {
    private ValueText() {}

    public static String of(CqlType type, ByteString value) {
        if (!(type instanceof NativeType scalar)) {
            return value.toString();
        }
        if (value.isEmpty()) {
            return "";
        }
        ByteBuffer in = value.buffer();
        return switch (scalar) {
            case ASCII, TEXT -> new String(value.array(), StandardCharsets.UTF_8);
            case BLOB, DURATION, EMPTY -> value.toString();
            case BOOLEAN -> Boolean.toString(in.get() != 0);
            case TINYINT, SMALLINT, INT, BIGINT, COUNTER, VARINT -> new BigInteger(value.array()).toString();
            case DECIMAL -> new BigDecimal(new BigInteger(value.array(), 4, value.size() - 4), in.getInt()).toString();
            case FLOAT -> Float.toString(in.getFloat());
            case DOUBLE -> Double.toString(in.getDouble());
            case UUID, TIMEUUID -> new UUID(in.getLong(), in.getLong()).toString();
            case INET -> InetText.format(value);
            case TIMESTAMP -> Instant.ofEpochMilli(in.getLong()).toString();
            case DATE -> LocalDate.ofEpochDay(in.getInt() ^ Integer.MIN_VALUE).toString();
            case TIME -> LocalTime.MIDNIGHT.plusNanos(in.getLong()).toString();
        };
    }
}
