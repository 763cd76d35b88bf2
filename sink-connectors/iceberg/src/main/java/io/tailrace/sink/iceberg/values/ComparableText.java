package io.tailrace.sink.iceberg.values;

import io.tailrace.sink.common.rows.ConnectValues;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg value as a text that is equal for equal values of one type, whether they come from an event or from a file. A
 * struct's trailing nulls are left out, so that it stays equal when its type gains a field.
 */
public final class ComparableText {
    private ComparableText() {}

    public static String of(@Nullable Object value) {
        StringBuilder text = new StringBuilder();
        append(text, value);
        return text.toString();
    }

    private static void append(StringBuilder text, @Nullable Object value) {
        if (value instanceof CharSequence characters) {
            text.append(characters.length()).append('"').append(characters);
        } else if (value instanceof ByteBuffer bytes) {
            text.append('x').append(HexFormat.of().formatHex(ConnectValues.bytes(bytes)));
        } else if (value instanceof StructLike struct) {
            text.append('(');
            for (int i = 0, size = sizeWithoutTrailingNulls(struct); i < size; i++) {
                append(text, struct.get(i, Object.class));
            }
            text.append(')');
        } else if (value instanceof List<?> list) {
            text.append('[');
            list.forEach(element -> append(text, element));
            text.append(']');
        } else if (value instanceof Map<?, ?> map) {
            text.append('{');
            map.entrySet().stream()
                    .map(entry -> of(entry.getKey()) + of(entry.getValue()))
                    .sorted()
                    .forEach(text::append);
            text.append('}');
        } else {
            text.append(value);
        }
        text.append(',');
    }

    private static int sizeWithoutTrailingNulls(StructLike struct) {
        int size = struct.size();
        while (size > 0 && struct.get(size - 1, Object.class) == null) {
            size--;
        }
        return size;
    }
}
