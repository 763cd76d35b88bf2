package io.tailrace.sink.common.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * One of a connector's transforms, as far as its settings tell.
 *
 * @param type its class without the package, such as {@code ReplaceField$Value}
 * @param predicate the same of its predicate; empty if it has none
 * @param topics the pattern of a TopicNameMatches predicate
 */
public record ConfiguredTransform(
        String alias,
        String type,
        String predicate,
        @Nullable String topics,
        Map<String, String> settings) {
    private static final Set<String> UNWRAPPING = Set.of("Unwrap", "ExtractNewRecordState");

    private static final Map<String, List<String>> COLUMN_LISTS =
            Map.of("ReplaceField", List.of("exclude", "include"), "MaskField", List.of("fields"));

    /** Unless {@link #keepsRows}, these hand on every record, and all of a row's records to one place. */
    private static final Set<String> HARMLESS = Set.of(
            "Unwrap",
            "Select",
            "ExtractField",
            "RegexRouter",
            "ReplaceField",
            "MaskField",
            "InsertField",
            "Cast",
            "TimestampConverter",
            "SetSchemaMetadata",
            "InsertHeader",
            "HeaderFrom",
            "DropHeaders");

    /** In the order in which they apply. */
    static List<ConfiguredTransform> chain(Map<String, String> connector) {
        List<ConfiguredTransform> chain = new ArrayList<>();
        for (String alias : list(connector.get("transforms"))) {
            String prefix = "transforms." + alias + ".";
            Map<String, String> own = new TreeMap<>();
            connector.forEach((name, value) -> {
                if (name.startsWith(prefix) && value != null && !value.isBlank()) {
                    own.put(name.substring(prefix.length()), value.strip());
                }
            });
            String predicate = "predicates." + own.get("predicate");
            chain.add(new ConfiguredTransform(
                    alias,
                    simpleName(own.get("type")),
                    simpleName(connector.get(predicate + ".type")),
                    connector.get(predicate + ".pattern"),
                    own));
        }
        return chain;
    }

    static List<String> list(@Nullable String setting) {
        return Stream.of(Objects.requireNonNullElse(setting, "").split(",", -1))
                .map(String::strip)
                .filter(each -> !each.isEmpty())
                .toList();
    }

    private static String simpleName(@Nullable String type) {
        return type == null ? "" : type.substring(type.lastIndexOf('.') + 1).strip();
    }

    /** The type without {@code $Key} or {@code $Value}. */
    String kind() {
        return type.replaceFirst("\\$.*", "");
    }

    boolean unwraps() {
        return UNWRAPPING.contains(type)
                || (type.equals("ExtractField$Value") && "after".equals(settings.get("field")));
    }

    /** The connector's name for one of its settings. */
    public String setting(String name) {
        return "transforms." + alias + "." + name;
    }

    /** Whether it applies to every record that the other does. */
    boolean covers(ConfiguredTransform other) {
        return !settings.containsKey("predicate")
                || Stream.of("predicate", "negate")
                        .allMatch(name -> Objects.equals(settings.get(name), other.settings.get(name)));
    }

    /** False only if its predicate rules the record out, by its topic before the transforms and after them. */
    public boolean mayApplyTo(SinkRecord record) {
        boolean isNegated = Boolean.parseBoolean(settings.get("negate"));
        return topics == null
                || !predicate.equals("TopicNameMatches")
                || Stream.of(record.originalTopic(), record.topic())
                        .anyMatch(topic -> topic.matches(topics.strip()) != isNegated);
    }

    /** The names of the columns that it removes, keeps or masks, by the setting that lists them. */
    public Map<String, List<String>> columnLists() {
        Map<String, List<String>> lists = new TreeMap<>();
        COLUMN_LISTS
                .getOrDefault(kind(), List.of())
                .forEach(name -> lists.put(setting(name), list(settings.get(name))));
        return lists;
    }

    /** Whether it is known to leave rows in the target that the source has lost, or that a replay would not confirm. */
    boolean keepsRows() {
        if (type.equals("Unwrap")) {
            // With drop.tombstones alone, the default is that of older Debezium releases.
            String old = settings.getOrDefault(
                    "delete.handling.mode", settings.containsKey("drop.tombstones") ? "drop" : "none");
            return settings.getOrDefault("delete.tombstone.handling.mode", old).equalsIgnoreCase("drop")
                    || Stream.of("skipped.operations", "skipped.causes")
                            .anyMatch(
                                    name -> !settings.getOrDefault(name, "none").equalsIgnoreCase("none"));
        }
        return type.equals("TimestampRouter") || (type.equals("Filter") && predicate.equals("RecordIsTombstone"));
    }

    /** Whether there is no telling which records it drops. */
    boolean isUnknown() {
        return !HARMLESS.contains(kind()) && !(type.equals("Filter") && predicate.equals("TopicNameMatches"));
    }
}
