package io.tailrace.verifier.source;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.SortKey;
import io.tailrace.core.types.ValueParts;
import io.tailrace.events.RowImage;
import io.tailrace.events.encoding.InetText;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.SinkEvent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a key as sinks spell it back into CQL bytes, so that the source can be asked for its row. */
public final class KeyParser {
    private static final int MAX_BYTES = 0xffff;
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]+");

    private KeyParser() {}

    /**
     * @param parts as {@link SinkEvent#keyParts} gives them
     * @throws IllegalArgumentException if no row of the table can have that key
     */
    public static RowImage parse(TableDefinition table, List<@Nullable String> parts) {
        List<Column> columns = table.primaryKey();
        require(parts.size() == columns.size());
        List<ByteString> components = new ArrayList<>();
        List<ByteString> clustering = new ArrayList<>();
        boolean isStaticRow = !table.columns(Column.Kind.STATIC).isEmpty();
        for (int i = 0; i < parts.size(); i++) {
            String part = parts.get(i);
            boolean isClustering = columns.get(i).kind() == Column.Kind.CLUSTERING;
            ByteString value =
                    part == null ? ByteString.EMPTY : ofText(columns.get(i).type(), part);
            require(value.size() <= MAX_BYTES);
            (isClustering ? clustering : components).add(value);
            isStaticRow &= !isClustering || part == null;
        }
        PartitionKey key = PartitionKey.of(components);
        require(!key.raw().isEmpty() && key.raw().size() <= MAX_BYTES);
        return new RowImage(key, isStaticRow ? null : clustering, Map.of());
    }

    private static ByteString ofText(CqlType type, String text) {
        try {
            return type instanceof NativeType scalar
                    ? scalar(scalar, text)
                    : compound(type, JsonRows.parseOrMissing(text));
        } catch (DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException("not a " + type.toCql(), e);
        }
    }

    private static @Nullable ByteString ofJson(CqlType type, JsonNode json) {
        String text = JsonRows.keyPart(json);
        return text == null ? null : ofText(type, text);
    }

    private static ByteString compound(CqlType type, JsonNode json) {
        require((type instanceof CqlType.MapOf || type instanceof CqlType.UserType) ? json.isObject() : json.isArray());
        List<@Nullable ByteString> parts = new ArrayList<>();
        if (type instanceof CqlType.MapOf map) {
            // jsonb keeps its own order of keys.
            Map<ByteString, List<ByteString>> sorted = new TreeMap<>();
            json.forEachEntry((name, value) -> {
                ByteString key = ofText(map.key(), name);
                sorted.put(SortKey.of(map.key(), key), List.of(key, orEmpty(ofJson(map.value(), value))));
            });
            sorted.values().forEach(parts::addAll);
        } else if (type instanceof CqlType.UserType user) {
            // A key that was written before the type gained a field has fewer, and is another key than one with a null.
            require(json.size() <= user.parts().size());
            // With no field at all it would be the empty value, and not one whose fields are null.
            for (int i = 0; i < Math.max(1, json.size()); i++) {
                require(json.isEmpty() || json.has(user.fieldNames().get(i)));
                parts.add(
                        ofJson(user.parts().get(i), json.path(user.fieldNames().get(i))));
            }
        } else {
            require(!(type instanceof CqlType.VectorOf vector) || json.size() == vector.dimension());
            for (JsonNode element : json) {
                ByteString value = ofJson(ValueParts.typeAt(type, parts.size()), element);
                parts.add(ValueParts.hasFields(type) ? value : orEmpty(value));
            }
        }
        return ValueParts.join(type, parts);
    }

    private static ByteString scalar(NativeType type, String text) {
        return switch (type) {
            case TEXT -> ByteString.utf8(text);
            case ASCII -> {
                require(text.chars().allMatch(character -> character < 0x80));
                yield ByteString.utf8(text);
            }
            case BLOB -> ByteString.wrap(Base64.getDecoder().decode(text));
            case BOOLEAN -> {
                require(text.matches("true|false"));
                yield fixed(text.equals("true") ? 1 : 0, 1);
            }
            case TINYINT -> fixed(Byte.parseByte(text), Byte.BYTES);
            case SMALLINT -> fixed(Short.parseShort(text), Short.BYTES);
            case INT -> ByteString.ofInt(Integer.parseInt(text));
            case BIGINT -> ByteString.ofLong(Long.parseLong(text));
            case VARINT -> ByteString.wrap(new BigInteger(text).toByteArray());
            case DECIMAL -> decimal(new BigDecimal(text));
            case FLOAT -> ByteString.ofInt(Float.floatToIntBits(Float.parseFloat(text)));
            case DOUBLE -> ByteString.ofLong(Double.doubleToLongBits(Double.parseDouble(text)));
            case UUID, TIMEUUID -> {
                UUID uuid = UUID.fromString(text);
                require(type == NativeType.UUID || uuid.version() == 1);
                yield new ByteSink()
                        .putFixed(uuid.getMostSignificantBits(), Long.BYTES)
                        .putFixed(uuid.getLeastSignificantBits(), Long.BYTES)
                        .toByteString();
            }
            case INET -> inet(text);
            case TIMESTAMP -> ByteString.ofLong(Instant.parse(text).toEpochMilli());
            case DATE -> ByteString.ofInt(Math.toIntExact(LocalDate.parse(text).toEpochDay()) ^ Integer.MIN_VALUE);
            case TIME -> ByteString.ofLong(LocalTime.parse(text).toNanoOfDay());
            case COUNTER, DURATION, EMPTY -> throw new IllegalArgumentException("no key has a " + type.toCql());
        };
    }

    /** Postgres ends some IPv6 addresses in the four numbers of an IPv4 one. */
    private static ByteString inet(String text) {
        require(ADDRESS.matcher(text).matches());
        int tail = text.lastIndexOf(':') + 1;
        String plain = text;
        if (tail > 0 && text.contains(".")) {
            String hex = inet(text.substring(tail)).hex();
            plain = text.substring(0, tail) + hex.substring(0, 4) + ":" + hex.substring(4);
        }
        ByteString address = InetText.parse(plain);
        require(address.size() == (tail > 0 ? 16 : 4));
        return address;
    }

    static ByteString decimal(BigDecimal number) {
        ByteString digits = ByteString.wrap(number.unscaledValue().toByteArray());
        return new ByteSink()
                .putFixed(number.scale(), Integer.BYTES)
                .put(digits)
                .toByteString();
    }

    private static ByteString fixed(long value, int width) {
        return new ByteSink().putFixed(value, width).toByteString();
    }

    private static ByteString orEmpty(@Nullable ByteString value) {
        return value == null ? ByteString.EMPTY : value;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("not a key of the table");
        }
    }
}
