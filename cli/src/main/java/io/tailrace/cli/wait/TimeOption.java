package io.tailrace.cli.wait;

import io.tailrace.support.errors.SetupException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

/** Reads a time in ISO 8601, also as {@code date}, psql and cqlsh print it. */
final class TimeOption {
    private static final DateTimeFormatter FORM = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalEnd()
            .appendPattern("[ ][XXX][XX][X]")
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter()
            .withResolverStyle(ResolverStyle.STRICT);

    private TimeOption() {}

    /** A part of a millisecond counts as a whole one. Without an offset, the time is in the given zone. */
    static Instant parse(String text, ZoneId zone) {
        try {
            String iso = text.strip().replaceFirst("^(\\S{10}) ", "$1T").replace(',', '.');
            TemporalAccessor time = FORM.parse(iso);
            ZoneId given = time.query(TemporalQueries.offset());
            Instant exact = LocalDateTime.from(time)
                    .atZone(given != null ? given : zone)
                    .toInstant();
            return Instant.ofEpochMilli(exact.plusNanos(999_999).toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw new SetupException(
                    "--time is " + text + ", which is no ISO 8601 time. Write it as 2026-01-31T00:00:00Z.", e);
        }
    }
}
