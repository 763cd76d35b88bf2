package io.tailrace.sink.common.settings;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Platforms add settings of their own to a connector, so an unknown one is let through, unless it promises something of
 * the data: that is the agent's, Debezium's or another sink's, and to ignore it would put data where its owner does not expect it.
 */
final class ForeignSettings {
    private static final Pattern NESTED = Pattern.compile(
            "(transforms|predicates|errors|(key|value|header)\\.converter|(consumer|producer|admin)\\.override|\\w+(\\.name)?\\.format|partition\\.by|iceberg\\.(catalog|table))\\..*");
    private static final Pattern OF_TABLES = words(
            "(table|keyspace|collection|topic)s?.*(include|exclude|whitelist|blacklist|filter|ignore)d?|tables|keyspaces?");
    private static final Pattern OF_DATA = words(
            "(include|exclude|whitelist|blacklist|allowlist|denylist)[ds]?|(column|field|mask|hash|filter)s?|masked|redact|omit|where|skipped");
    private static final Pattern OF_WRITES = Pattern.compile(
            "(delete\\.enabled|insert\\.mode|pk\\.mode|primary\\.key\\.mode|auto\\.create|auto\\.evolve|schema\\.evolution|snapshot\\.mode|tombstones\\.on\\.delete)");

    private ForeignSettings() {}

    /** @param name of a setting that neither the sink nor Connect has */
    static Optional<String> check(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
        String refusal = "A sink has no setting " + name + ". ";
        if (NESTED.matcher(name).matches()) {
            return Optional.empty();
        }
        if (plain.startsWith("consumer.")) {
            return Optional.of(
                    refusal + "Did you mean consumer.override." + name.substring("consumer.".length()) + "?");
        }
        if (OF_TABLES.matcher(plain).find()) {
            return Optional.of(refusal + "Choose its tables with topics.regex.");
        }
        if (OF_DATA.matcher(plain).find()) {
            return Optional.of(refusal + "To keep a column from this sink, " + TransformChecks.LEAVE_OUT
                    + ". To keep it from Kafka and every sink, set column.exclude.list on the agents.");
        }
        return OF_WRITES.matcher(plain).matches()
                ? Optional.of(refusal
                        + "It writes each row by its primary key, and follows deletes and schema changes. Remove it.")
                : Optional.empty();
    }

    private static Pattern words(String choices) {
        return Pattern.compile("(^|\\.)(" + choices + ")($|\\.)");
    }
}
