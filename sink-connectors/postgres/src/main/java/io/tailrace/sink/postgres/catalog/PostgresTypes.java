package io.tailrace.sink.postgres.catalog;

import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.ConnectValues;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.ValueType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The Postgres type of each CQL type, and values in the text form that Postgres reads whatever its settings. */
public final class PostgresTypes {
    // The ends of Cassandra's ranges, which applications use for "never". They alone become Postgres's infinities.
    public static final LocalDate EARLIEST_DATE = LocalDate.ofEpochDay(Integer.MIN_VALUE);
    public static final LocalDate LATEST_DATE = LocalDate.ofEpochDay(Integer.MAX_VALUE);
    public static final Instant EARLIEST_TIME = Instant.ofEpochMilli(Long.MIN_VALUE);
    public static final Instant LATEST_TIME = Instant.ofEpochMilli(Long.MAX_VALUE);

    private static final LocalDate FIRST_DAY = LocalDate.of(-4713, 11, 24);
    private static final int LAST_DATE_YEAR = 5_874_897;
    private static final int LAST_TIMESTAMP_YEAR = 294_276;
    private static final int MAX_WHOLE_DIGITS = 131_072;
    private static final int MAX_FRACTION_DIGITS = 16_383;
    private static final String REMEDY = ". Correct the value in Cassandra, or exclude the column from capture.";

    private PostgresTypes() {}

    public static String type(Schema schema, boolean inKey) {
        return switch (ValueType.of(schema)) {
            case TEXT -> "text";
            case TINYINT, SMALLINT -> "smallint";
            case INT -> "integer";
            case BIGINT -> "bigint";
            case DECIMAL -> "numeric";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case BOOLEAN -> "boolean";
            case BLOB -> "bytea";
            case UUID -> "uuid";
            case INET -> "inet";
            case TIMESTAMP -> "timestamptz";
            case DATE -> "date";
            case TIME -> inKey ? "bigint" : "time"; // Two keys may differ by less than Postgres's microsecond.
            case DURATION -> "interval";
            case LIST -> isArray(schema) ? type(schema.valueSchema(), inKey) + "[]" : "jsonb";
            case MAP, TUPLE, UDT -> "jsonb";
        };
    }

    /** Throws {@link RejectedRowException} for a value that Postgres cannot hold. */
    public static @Nullable String text(Schema schema, @Nullable Object value, boolean inKey) {
        if (value == null) {
            return null;
        }
        ValueType type = ValueType.of(schema);
        return switch (type) {
            case TEXT -> checked((String) value);
            case DECIMAL -> checked(ConnectValues.decimal(value)).toString();
            case BLOB -> "\\x" + HexFormat.of().formatHex(ConnectValues.bytes(value));
            case DATE -> date(ConnectValues.date(value));
            case TIMESTAMP -> timestamp(ConnectValues.timestamp(value));
            case TIME ->
                inKey
                        ? value.toString()
                        : ConnectValues.time(value)
                                .truncatedTo(ChronoUnit.MICROS)
                                .toString();
            case DURATION -> interval(ConnectValues.duration(value));
            case LIST -> isArray(schema) ? array(schema, (List<?>) value, inKey) : json(schema, value, inKey);
            case MAP, TUPLE, UDT -> json(schema, value, inKey);
            default -> CanonicalJson.scalar(type, value);
        };
    }

    private static boolean isArray(Schema list) {
        return ValueType.of(list.valueSchema()).isScalar();
    }

    private static String array(Schema schema, List<?> elements, boolean inKey) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        for (Object element : elements) {
            String text = text(schema.valueSchema(), element, inKey);
            array.add(text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        }
        return array.toString();
    }

    private static String json(Schema schema, Object value, boolean inKey) {
        checkNested(schema, value);
        return inKey ? CanonicalJson.ofKeyPart(schema, value) : CanonicalJson.of(schema, value);
    }

    /** The strings and numbers of jsonb have the limits of text and numeric. */
    private static void checkNested(Schema schema, @Nullable Object value) {
        if (value instanceof String text) {
            checked(text);
        } else if (value instanceof List<?> list) {
            list.forEach(element -> checkNested(schema.valueSchema(), element));
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, element) -> {
                if (key instanceof String text) {
                    checked(text);
                }
                checkNested(schema.valueSchema(), element);
            });
        } else if (value instanceof Struct struct) {
            ValueType type = ValueType.of(schema);
            if (type == ValueType.DECIMAL) {
                checked(ConnectValues.decimal(struct));
            } else if (!type.isScalar()) {
                for (Field field : schema.fields()) {
                    checkNested(field.schema(), struct.get(field));
                }
            }
        }
    }

    private static String date(LocalDate day) {
        return day.equals(EARLIEST_DATE)
                ? "-infinity"
                : day.equals(LATEST_DATE) ? "infinity" : date(day, "", LAST_DATE_YEAR);
    }

    private static String timestamp(Instant time) {
        return time.equals(EARLIEST_TIME)
                ? "-infinity"
                : time.equals(LATEST_TIME) ? "infinity" : timestamp(LocalDateTime.ofInstant(time, ZoneOffset.UTC));
    }

    /** The spelling must stay, since a user's table may hold it as a key of text. */
    private static String timestamp(LocalDateTime moment) {
        StringBuilder time = new StringBuilder(" ")
                .append(twoDigits(moment.getHour()))
                .append(':')
                .append(twoDigits(moment.getMinute()))
                .append(':')
                .append(twoDigits(moment.getSecond()));
        if (moment.getNano() != 0) {
            time.append('.');
        }
        for (int left = moment.getNano(), unit = 100_000_000; left != 0; left %= unit, unit /= 10) {
            time.append(left / unit);
        }
        return date(moment.toLocalDate(), time.append("+00").toString(), LAST_TIMESTAMP_YEAR);
    }

    private static String date(LocalDate date, String time, int lastYear) {
        if (date.isBefore(FIRST_DAY) || date.getYear() > lastYear) {
            throw new RejectedRowException("it is outside Postgres's years, 4714 BC to " + lastYear + REMEDY);
        }
        boolean beforeChrist = date.getYear() < 1;
        String year = Integer.toString(beforeChrist ? 1 - date.getYear() : date.getYear());
        return "0".repeat(Math.max(0, 4 - year.length())) + year + "-" + twoDigits(date.getMonthValue()) + "-"
                + twoDigits(date.getDayOfMonth()) + time + (beforeChrist ? " BC" : "");
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }

    /** Every part has a sign, or under IntervalStyle sql_standard the first would apply to all. */
    private static String interval(ConnectValues.CqlInterval span) {
        return signed(span.months()) + " months " + signed(span.days()) + " days "
                + signed(Math.floorDiv(span.nanos(), 1000L)) + " microseconds";
    }

    private static String signed(long number) {
        return (number < 0 ? "" : "+") + number;
    }

    private static String checked(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new RejectedRowException("it has a NUL character, which Postgres cannot store" + REMEDY);
        }
        return text;
    }

    private static BigDecimal checked(BigDecimal number) {
        if (number.scale() > MAX_FRACTION_DIGITS || (long) number.precision() - number.scale() > MAX_WHOLE_DIGITS) {
            throw new RejectedRowException("it has more digits than Postgres's " + MAX_WHOLE_DIGITS
                    + " before the point or " + MAX_FRACTION_DIGITS + " after it" + REMEDY);
        }
        return number;
    }
}
