package io.tailrace.sink.common.settings;

import io.tailrace.support.settings.NameSuggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Finds the transforms that would not do to a sink's target what their settings say. */
final class TransformChecks {
    static final String LEAVE_OUT = "put io.tailrace.smt.Select first in transforms, with exclude";

    private static final Set<String> ON_FIELDS = Set.of(
            "ReplaceField",
            "MaskField",
            "Cast",
            "TimestampConverter",
            "InsertField",
            "Flatten",
            "HoistField",
            "ExtractField");
    private static final Set<String> REPLACE_FIELD_SETTINGS = Set.of(
            "type",
            "predicate",
            "negate",
            "plugin.version",
            "exclude",
            "include",
            "renames",
            "replace.null.with.default");
    private static final Pattern SETTING = Pattern.compile("transforms\\.[^.]+\\..+");
    private static final Pattern AVRO_NAME = Pattern.compile("[A-Za-z_]\\w*");

    private TransformChecks() {}

    /** @param problems takes the name of a setting, and what is wrong with it */
    static void check(Map<String, String> settings, BiConsumer<String, String> problems) {
        List<ConfiguredTransform> chain = ConfiguredTransform.chain(settings);
        for (String name : settings.keySet()) {
            if (SETTING.matcher(name).matches()
                    && chain.stream().noneMatch(each -> name.startsWith(each.setting("")))) {
                problems.accept(
                        name, name + " belongs to no transform that runs. List its name in transforms, or remove it.");
            }
        }
        for (int i = 0; i < chain.size(); i++) {
            ConfiguredTransform transform = chain.get(i);
            boolean isUnwrapped =
                    chain.subList(0, i).stream().anyMatch(earlier -> earlier.unwraps() && earlier.covers(transform));
            whyUseless(transform, isUnwrapped)
                    .ifPresent(why -> problems.accept(
                            transform.setting("type"), "The transform " + transform.alias() + " " + why));
            if (transform.kind().equals("ExtractField")
                    && chain.stream().anyMatch(each -> each.type().equals("Select"))) {
                problems.accept(
                        transform.setting("type"),
                        "The transform " + transform.alias()
                                + " would fail on a table that Select stops. Use io.tailrace.smt.Unwrap.");
            }
            if (transform.type().equals("Select") && isUnwrapped) {
                problems.accept(
                        transform.setting("type"),
                        "The transform " + transform.alias()
                                + " needs the event's envelope. Put it first in transforms.");
            }
            if (transform.type().equals("ReplaceField$Value")) {
                checkReplaceField(transform, problems);
            }
        }
    }

    private static Optional<String> whyUseless(ConfiguredTransform transform, boolean isUnwrapped) {
        if (transform.type().equals("ValueToKey")
                || (ON_FIELDS.contains(transform.kind()) && transform.type().endsWith("$Key"))) {
            return Optional.of("changes the key, which the sink needs as it is to tell rows apart.");
        }
        if (!ON_FIELDS.contains(transform.kind()) || transform.unwraps()) {
            return Optional.empty();
        }
        if (!transform.kind().equals("ReplaceField") && !transform.kind().equals("MaskField")) {
            return Optional.of(
                    "would not show in the target: the sink writes a table's own columns, by their names and types in Cassandra.");
        }
        return isUnwrapped
                ? Optional.empty()
                : Optional.of(
                        "sees only the event's envelope, and no column. Put io.tailrace.smt.Unwrap before it, for the same records.");
    }

    private static void checkReplaceField(ConfiguredTransform transform, BiConsumer<String, String> problems) {
        transform.settings().forEach((name, value) -> {
            String setting = transform.setting(name);
            if (name.equals("renames")) {
                problems.accept(
                        setting, setting + " would do nothing: the sink writes a column by its name in Cassandra.");
            } else if (!REPLACE_FIELD_SETTINGS.contains(name)) {
                // Kafka 4 ignores the names blacklist and whitelist.
                String real =
                        NameSuggestions.nearest(name, REPLACE_FIELD_SETTINGS, 2).orElse("exclude or include");
                problems.accept(setting, "ReplaceField has no setting " + name + ". Did you mean " + real + "?");
            } else if (name.endsWith("clude")
                    && !ConfiguredTransform.list(value).stream().allMatch(AVRO_NAME.asMatchPredicate())) {
                problems.accept(
                        setting,
                        setting + " has a name that no field can have. It takes no table and no pattern: write a"
                                + " column alone, with _u and four hexadecimal digits for a character that Avro forbids, such as _u0020 for a space.");
            }
        });
    }
}
