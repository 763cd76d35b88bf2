package io.tailrace.sink.iceberg.values;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.ValueType;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.StructLike;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A key as the JSON array of its {@link SinkEvent#keyParts}. */
public final class KeyParts {
    private static final ObjectMapper JSON = new ObjectMapper();

    private KeyParts() {}

    static String format(List<@Nullable String> parts) {
        return JSON.valueToTree(parts).toString();
    }

    public static List<@Nullable String> parse(String json) {
        List<@Nullable String> parts = new ArrayList<>();
        JsonRows.parseOrMissing(json).forEach(part -> parts.add(part.textValue()));
        return parts;
    }

    /** @param key as {@link KeyEncoder#encode} returns it, from a table's row */
    public static String of(Schema schema, StructLike key) {
        String spelling = key.get(schema.fields().size(), String.class);
        List<@Nullable String> parts = new ArrayList<>();
        for (Field field : schema.fields()) {
            parts.add(CanonicalJson.text(field.schema(), decode(field.schema(), key.get(field.index(), Object.class))));
        }
        return spelling != null ? spelling : format(parts);
    }

    /** Undoes a {@link ValueEncoder}, as far as {@link CanonicalJson} needs it. */
    private static @Nullable Object decode(Schema cql, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (ValueType.of(cql)) {
            case TEXT, INET, UUID -> value.toString();
            case INT, BIGINT, TIME, FLOAT, DOUBLE, BOOLEAN, BLOB -> value;
            case TINYINT -> ((Number) value).byteValue();
            case SMALLINT -> ((Number) value).shortValue();
            case DECIMAL -> {
                BigDecimal number = new BigDecimal(value.toString());
                yield new Struct(cql)
                        .put("scale", number.scale())
                        .put("value", number.unscaledValue().toByteArray());
            }
            case TIMESTAMP -> {
                long micros = (Long) value;
                yield Date.from(Instant.ofEpochMilli(
                        micros == -Long.MAX_VALUE
                                ? Long.MIN_VALUE
                                : micros == Long.MAX_VALUE ? micros : micros / 1000));
            }
            case DATE -> Date.from(Instant.ofEpochMilli(TimeUnit.DAYS.toMillis((Integer) value)));
            case LIST ->
                ((List<?>) value)
                        .stream()
                                .map(element -> decode(cql.valueSchema(), element))
                                .toList();
            case MAP -> {
                Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
                ((Map<?, ?>) value)
                        .forEach((key, held) -> map.put(decode(cql.keySchema(), key), decode(cql.valueSchema(), held)));
                yield map;
            }
            case DURATION, TUPLE, UDT -> {
                Struct struct = new Struct(cql);
                for (Field field :
                        cql.fields().subList(0, Math.min(cql.fields().size(), ((StructLike) value).size()))) {
                    Object part = ((StructLike) value).get(field.index(), Object.class);
                    struct.put(field, ValueType.of(cql) == ValueType.DURATION ? part : decode(field.schema(), part));
                }
                yield struct;
            }
        };
    }
}
