package io.tailrace.pipeline.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.tables.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The names of one prefix's topics.
 *
 * <p>Kafka limits a name's length, and takes {@code .} and {@code _} for one character. A table whose plain name it refuses
 * has a suffix. Which of two tables came first only Kafka knows, so a name with a suffix counts wherever that topic exists.
 *
 * @param suffixed the topics with a suffix that are known to exist
 */
public record TopicNames(String prefix, Set<String> suffixed) {
    private static final int MAX_LENGTH = 249;
    private static final int MAX_KEYSPACE = 100;
    private static final int DIGITS = 8;
    private static final Pattern SUFFIX = Pattern.compile("-[0-9a-f]{" + DIGITS + "}$");
    private static final Pattern TABLE = Pattern.compile("\\.(\\w+)\\.(\\w+)(?:-[0-9a-f]{" + DIGITS + "})?");

    /** Knows of no clash. See {@link #among}. */
    public TopicNames(String prefix) {
        this(prefix, Set.of());
    }

    /** The names as they are in a cluster that has these topics too. */
    public TopicNames among(Collection<String> topics) {
        Set<String> all = new HashSet<>(suffixed);
        topics.stream()
                .filter(topic -> SUFFIX.matcher(topic).find() && isOfATable(topic))
                .forEach(all::add);
        return new TopicNames(prefix, Set.copyOf(all));
    }

    public String control() {
        return prefix + "-control";
    }

    public String parked() {
        return prefix + "-parked";
    }

    public String watermarks() {
        return prefix + "-watermarks";
    }

    /** The names of the prefix that a row topic belongs to; empty for any other topic. */
    public static Optional<TopicNames> ofRows(String topic) {
        int end = topic.indexOf("-rows.");
        return end < 1 || topic.indexOf('.', end + "-rows.".length()) < 0
                ? Optional.empty()
                : Optional.of(new TopicNames(topic.substring(0, end)));
    }

    /** The reconcilers' consumer group, which also starts the name of their changelog. */
    public String reconciler() {
        return prefix + "-reconciler";
    }

    public String changelog() {
        return reconciler() + "-state-changelog";
    }

    /** While this topic exists, the partition count is being changed, and every service waits. */
    public String repartition() {
        return prefix + ".repartition";
    }

    /** The table of a change or row topic, for messages: a name that was too long comes back cut. */
    public TableName tableOf(String topic) {
        String[] parts = SUFFIX.matcher(topic).replaceFirst("").split("\\.", 3);
        return new TableName(parts[1], parts[2]);
    }

    public String changes(String keyspace, String table) {
        return name(prefix, keyspace, table);
    }

    public String changes(TableName table) {
        return changes(table.keyspace(), table.table());
    }

    public String rows(String keyspace, String table) {
        return name(prefix + "-rows", keyspace, table);
    }

    public String rows(TableName table) {
        return rows(table.keyspace(), table.table());
    }

    /** Whether the topic is one of this prefix's row topics. */
    public boolean isRows(String topic) {
        return topic.startsWith(prefix + "-rows.");
    }

    public boolean isChanges(String topic) {
        return topic.startsWith(prefix)
                && TABLE.matcher(topic.substring(prefix.length())).matches();
    }

    public boolean isOfATable(String topic) {
        return isRows(topic) || isChanges(topic);
    }

    /** Whether other tables' rows keep flowing while this topic is missing or denied. */
    public boolean isDispensable(String topic) {
        return isOfATable(topic) || topic.equals(watermarks());
    }

    /** Matches this prefix's change topics and no other. Cassandra allows only word characters in both names. */
    public Pattern changePattern() {
        return Pattern.compile(Pattern.quote(prefix) + TABLE.pattern());
    }

    String changesAfterClash(TableName table) {
        return withSuffix(prefix, table.keyspace(), table.table());
    }

    public String rowsAfterClash(TableName table) {
        return withSuffix(prefix + "-rows", table.keyspace(), table.table());
    }

    /** Whether one of the table's topics has given way to another table's. Then its other one does so too. */
    boolean hasClashed(TableName table) {
        return suffixed.contains(changesAfterClash(table))
                || (suffixed.contains(rowsAfterClash(table)) && (prefix + "-rows." + table).length() <= MAX_LENGTH);
    }

    private String name(String start, String keyspace, String table) {
        String plain = start + "." + keyspace + "." + table;
        if (suffixed.isEmpty() && plain.length() <= MAX_LENGTH) {
            return plain;
        }
        String other = withSuffix(start, keyspace, table);
        return plain.length() > MAX_LENGTH || suffixed.contains(other) ? other : plain;
    }

    private static String withSuffix(String start, String keyspace, String table) {
        UUID digest = UUID.nameUUIDFromBytes((keyspace + "." + table).getBytes(UTF_8));
        return cut(start + "." + cut(keyspace, MAX_KEYSPACE) + "." + table, MAX_LENGTH - DIGITS - 1) + "-"
                + cut(digest.toString(), DIGITS);
    }

    private static String cut(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }
}
