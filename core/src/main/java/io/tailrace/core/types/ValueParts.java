package io.tailrace.core.types;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the bytes of a collection, tuple, user type or vector apart, and puts them together. A map's keys and values
 * alternate. A tuple or user type may have null parts, and fewer parts than its type has fields.
 */
public final class ValueParts {
    private ValueParts() {}

    /**
     * The type of the part at the index.
     *
     * @throws IllegalArgumentException if the type has no such field: the value was written after an ALTER TYPE
     */
    public static CqlType typeAt(CqlType type, int index) {
        List<CqlType> parts = type.parts();
        if (!hasFields(type)) {
            return parts.get(index % parts.size());
        }
        if (index >= parts.size()) {
            throw new UnknownFieldException(type);
        }
        return parts.get(index);
    }

    public static boolean hasFields(CqlType type) {
        return type instanceof CqlType.Tuple || type instanceof CqlType.UserType;
    }

    /** @throws IllegalArgumentException if the bytes are not a value of the type */
    public static List<@Nullable ByteString> split(CqlType type, ByteString value) {
        ByteBuffer in = value.buffer();
        List<@Nullable ByteString> parts = new ArrayList<>();
        try {
            if (type instanceof CqlType.VectorOf vector) {
                int width = vector.element().fixedLength();
                for (int i = 0; i < vector.dimension(); i++) {
                    parts.add(width == CqlType.VARIABLE_LENGTH ? VarInts.readBytes(in) : ByteString.read(in, width));
                }
            } else {
                long count =
                        hasFields(type) ? 0 : (long) in.getInt() * type.parts().size();
                while (in.hasRemaining()) {
                    int length = in.getInt();
                    parts.add(length < 0 ? null : ByteString.read(in, length));
                }
                if (!hasFields(type) && count != parts.size()) {
                    throw new IllegalArgumentException("a " + type.toCql() + " miscounts its elements");
                }
            }
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("a " + type.toCql() + " ends early", e);
        }
        if (hasFields(type) && parts.size() > type.parts().size()) {
            throw new UnknownFieldException(type);
        }
        return parts;
    }

    public static ByteString join(CqlType type, List<? extends @Nullable ByteString> parts) {
        ByteSink out = new ByteSink();
        if (type instanceof CqlType.VectorOf vector) {
            for (ByteString part : parts) {
                ByteString element = part == null ? ByteString.EMPTY : part;
                if (vector.fixedLength() == CqlType.VARIABLE_LENGTH) {
                    VarInts.writeUnsigned(out, element.size());
                }
                out.put(element);
            }
            return out.toByteString();
        }
        if (!hasFields(type)) {
            out.putFixed(parts.size() / type.parts().size(), Integer.BYTES);
        }
        for (ByteString part : parts) {
            if (part == null) {
                out.putFixed(-1, Integer.BYTES);
            } else {
                out.putFixed(part.size(), Integer.BYTES).put(part);
            }
        }
        return out.toByteString();
    }
}
