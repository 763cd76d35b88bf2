package io.tailrace.sink.common.rows;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Date;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns the Connect form of a scalar into the Java type that suits it. */
public final class ConnectValues {
    /** A CQL duration. Its parts never differ in sign. */
    public record CqlInterval(int months, int days, long nanos) {}

    private ConnectValues() {}

    public static byte[] bytes(Object value) {
        return value instanceof ByteBuffer buffer ? Utils.toArray(buffer) : (byte[]) value;
    }

    public static BigDecimal decimal(Object value) {
        Struct struct = (Struct) value;
        return new BigDecimal(new BigInteger(struct.getBytes("value")), struct.getInt32("scale"));
    }

    public static Instant timestamp(Object value) {
        return ((Date) value).toInstant();
    }

    public static LocalDate date(Object value) {
        return LocalDate.ofInstant(timestamp(value), ZoneOffset.UTC);
    }

    public static LocalTime time(Object value) {
        long nanos = (Long) value;
        if (nanos < 0 || nanos > LocalTime.MAX.toNanoOfDay()) {
            throw new RejectedRowException("it holds a time that is not within a day. Correct it in Cassandra.");
        }
        return LocalTime.ofNanoOfDay(nanos);
    }

    public static CqlInterval duration(Object value) {
        Struct struct = (Struct) value;
        return new CqlInterval(struct.getInt32("months"), struct.getInt32("days"), struct.getInt64("nanos"));
    }

    /** In hexadecimal, of a NaN with other bits than Java's. Null for any other value. */
    public static @Nullable String unusualNaNBits(Object value) {
        if (value instanceof Float number && Float.floatToRawIntBits(number) != Float.floatToIntBits(number)) {
            return Integer.toHexString(Float.floatToRawIntBits(number));
        }
        return value instanceof Double number && Double.doubleToRawLongBits(number) != Double.doubleToLongBits(number)
                ? Long.toHexString(Double.doubleToRawLongBits(number))
                : null;
    }
}
