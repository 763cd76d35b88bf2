package io.tailrace.smt.where;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.encoding.InetText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The CQL types whose values can be compared with each other. */
enum Domain {
    TEXT("text in single quotes", "text", "ascii"),
    NUMBER("a number without quotes", "tinyint", "smallint", "int", "bigint", "counter", "varint", "decimal"),
    FLOAT("a number without quotes", "float"),
    DOUBLE("a number without quotes", "double"),
    BOOLEAN("true or false", "boolean"),
    ID("a UUID in single quotes", "uuid", "timeuuid"),
    INET("an IP address in single quotes", "inet"),
    TIMESTAMP("a time such as '2026-01-31', '2026-01-31 08:00:00' in UTC, or '2026-01-31T08:00:00+01:00'", "timestamp"),
    DATE("a date such as '2026-01-31'", "date"),
    TIME("a time such as '08:00:00'", "time");

    private static final Pattern MOMENT = Pattern.compile("(?i)([^T ]+)(?:[T ]+([\\d:.]+) ?(Z|[+-][\\d:]+)?)?");
    private static final Pattern ADDRESS =
            Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|[\\p{XDigit}:]*:[\\p{XDigit}:]*");

    private final String example;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Set<String> types;

    Domain(String example, String... types) {
        this.example = example;
        this.types = Set.of(types);
    }

    /** Null for a type whose values are not compared. */
    static @Nullable Domain of(String type) {
        return Stream.of(values())
                .filter(domain -> domain.types.contains(type))
                .findAny()
                .orElse(null);
    }

    String example() {
        return example;
    }

    boolean isOrdered() {
        return this != ID && this != INET && this != BOOLEAN;
    }

    /** From Connect's form. */
    Object ofValue(Object value) {
        return switch (this) {
            case NUMBER ->
                value instanceof Struct number
                        ? new BigDecimal(new BigInteger(number.getBytes("value")), number.getInt32("scale"))
                        : BigDecimal.valueOf(((Number) value).longValue());
            // Adding zero makes the two zeros one.
            case FLOAT, DOUBLE -> ((Number) value).doubleValue() + 0.0;
            case TIMESTAMP, DATE -> ((Date) value).toInstant();
            default -> value;
        };
    }

    Object ofLiteral(Object literal) {
        return switch (this) {
            case TEXT -> as(String.class, literal);
            case NUMBER -> as(BigDecimal.class, literal);
            case FLOAT -> ofValue(as(BigDecimal.class, literal).floatValue());
            case DOUBLE -> ofValue(as(BigDecimal.class, literal));
            case BOOLEAN -> as(Boolean.class, literal);
            case ID -> UUID.fromString(as(String.class, literal)).toString();
            case INET -> address(as(String.class, literal));
            case TIMESTAMP -> moment(as(String.class, literal));
            case DATE ->
                LocalDate.parse(as(String.class, literal))
                        .atStartOfDay(ZoneOffset.UTC)
                        .toInstant();
            case TIME -> LocalTime.parse(as(String.class, literal)).toNanoOfDay();
        };
    }

    /** Text is in Cassandra's order, which is that of code points. NaN is the greatest number. */
    @SuppressWarnings("unchecked")
    int compare(Object one, Object two) {
        if (this == TEXT && !one.equals(two)) {
            return Arrays.compareUnsigned(((String) one).getBytes(UTF_8), ((String) two).getBytes(UTF_8));
        }
        return ((Comparable<Object>) one).compareTo(two);
    }

    private static <T> T as(Class<T> type, Object literal) {
        require(type.isInstance(literal));
        return type.cast(literal);
    }

    private static Instant moment(String text) {
        Matcher parts = MOMENT.matcher(text.strip());
        require(parts.matches());
        return LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)))
                .toInstant(
                        parts.group(3) == null
                                ? ZoneOffset.UTC
                                : ZoneOffset.of(parts.group(3).toUpperCase(Locale.ROOT)));
    }

    private static String address(String text) {
        require(ADDRESS.matcher(text).matches());
        ByteString address = InetText.parse(text);
        require(address.size() == (text.contains(":") ? 16 : 4));
        return InetText.format(address);
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException("not a value of the type");
        }
    }
}
