package io.tailrace.events.encoding;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/** Reads what {@link CqlValueWriter} wrote back into CQL bytes. */
public final class CqlValueReader {
    private CqlValueReader() {}

    public static @Nullable ByteString readNullable(Decoder in, CqlType type) throws IOException {
        if (in.readIndex() == CqlValueWriter.NULL) {
            return null;
        }
        return type instanceof NativeType scalar ? readScalar(in, scalar) : ValueParts.join(type, readParts(in, type));
    }

    public static ByteString readBytes(Decoder in) throws IOException {
        return ByteString.wrap(in.readBytes(null).array());
    }

    public static ByteString duration(int months, int days, long nanos) {
        ByteSink out = new ByteSink();
        VarInts.writeSigned(out, months);
        VarInts.writeSigned(out, days);
        VarInts.writeSigned(out, nanos);
        return out.toByteString();
    }

    private static List<@Nullable ByteString> readParts(Decoder in, CqlType type) throws IOException {
        List<@Nullable ByteString> parts = new ArrayList<>();
        if (ValueParts.hasFields(type)) {
            for (CqlType field : type.parts()) {
                parts.add(readNullable(in, field));
            }
            return parts;
        }
        boolean textKeys = type instanceof CqlType.MapOf map && ValueSchemas.hasTextKeys(map);
        for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
            for (long i = 0; i < block * type.parts().size(); i++) {
                ByteString part = textKeys && i % 2 == 0
                        ? readBytes(in)
                        : readNullable(in, ValueParts.typeAt(type, parts.size()));
                parts.add(part == null ? ByteString.EMPTY : part);
            }
        }
        return parts;
    }

    private static ByteString readScalar(Decoder in, NativeType type) throws IOException {
        return switch (type) {
            case ASCII, TEXT, BLOB, EMPTY -> readBytes(in);
            case BOOLEAN -> ByteString.wrap(new byte[] {(byte) (in.readBoolean() ? 1 : 0)});
            case TINYINT -> ByteString.wrap(new byte[] {(byte) in.readInt()});
            case SMALLINT ->
                ByteString.wrap(ByteBuffer.allocate(Short.BYTES)
                        .putShort((short) in.readInt())
                        .array());
            case INT -> ByteString.ofInt(in.readInt());
            case DATE -> ByteString.ofInt(in.readInt() ^ Integer.MIN_VALUE);
            case BIGINT, COUNTER, TIMESTAMP, TIME -> ByteString.ofLong(in.readLong());
            case FLOAT -> ByteString.ofInt(Float.floatToRawIntBits(in.readFloat()));
            case DOUBLE -> ByteString.ofLong(Double.doubleToRawLongBits(in.readDouble()));
            case VARINT -> {
                in.readInt();
                yield readBytes(in);
            }
            case DECIMAL ->
                new ByteSink()
                        .putFixed(in.readInt(), Integer.BYTES)
                        .put(readBytes(in))
                        .toByteString();
            case UUID, TIMEUUID -> {
                UUID uuid = UUID.fromString(in.readString());
                yield new ByteSink()
                        .putFixed(uuid.getMostSignificantBits(), Long.BYTES)
                        .putFixed(uuid.getLeastSignificantBits(), Long.BYTES)
                        .toByteString();
            }
            case INET -> InetText.parse(in.readString());
            case DURATION -> duration(in.readInt(), in.readInt(), in.readLong());
        };
    }
}
