package io.tailrace.events.encoding;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spells CQL names as Avro allows. Different names stay different. */
public final class AvroNames {
    /** What Avro forbids, and an underscore that could be taken for an escape or for a range field. */
    private static final Pattern ESCAPED =
            Pattern.compile("^[0-9]|[^A-Za-z0-9_]|_(?=u[0-9a-f]{4})|^_(?=range_(?:start|end)$)");

    private static final Pattern ESCAPE = Pattern.compile("_u([0-9a-f]{4})");

    private AvroNames() {}

    /** The CQL name that Avro spells this way. */
    public static String original(String avroName) {
        return ESCAPE.matcher(avroName)
                .replaceAll(match ->
                        Matcher.quoteReplacement(String.valueOf((char) HexFormat.fromHexDigits(match.group(1)))));
    }

    public static String of(String name) {
        return ESCAPED.matcher(name)
                .replaceAll(match -> match.group()
                        .chars()
                        .mapToObj(unit -> "_u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    public static String namespaceOf(String topic) {
        return Stream.of(topic.split("\\.", -1))
                .map(part -> part.isEmpty() ? "_" : of(part.replace('-', '_')))
                .collect(Collectors.joining("."));
    }
}
