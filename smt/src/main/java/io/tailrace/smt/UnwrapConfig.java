package io.tailrace.smt;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** The settings of {@link Unwrap}. Those that Debezium's ExtractNewRecordState has keep its names and defaults. */
final class UnwrapConfig extends AbstractConfig {
    static final String DELETE_MODE = "delete.tombstone.handling.mode";
    static final String ADD_FIELDS = "add.fields";
    static final String ADD_FIELDS_PREFIX = "add.fields.prefix";
    static final String ADD_HEADERS = "add.headers";
    static final String ADD_HEADERS_PREFIX = "add.headers.prefix";
    static final String ROUTE_BY_FIELD = "route.by.field";
    static final String DROP_FIELDS_HEADER = "drop.fields.header.name";
    static final String DROP_FIELDS_FROM_KEY = "drop.fields.from.key";
    static final String DROP_ONLY_OPTIONAL = "drop.fields.keep.schema.compatible";
    static final String REPLACE_NULL = "replace.null.with.default";
    static final String SKIPPED_OPERATIONS = "skipped.operations";
    static final String SKIPPED_CAUSES = "skipped.causes";
    static final String UNFLATTENABLE = "unflattenable.handling.mode";
    static final String OLD_DELETE_MODE = "delete.handling.mode";
    static final String OLD_DROP_TOMBSTONES = "drop.tombstones";
    static final String OLD_SOURCE_FIELDS = "add.source.fields";
    static final String OLD_OPERATION_HEADER = "operation.header";

    /** The worker's own, which it hands to every transform. */
    private static final Set<String> WORKER_SETTINGS = Set.of("type", "predicate", "negate", "plugin.version");

    private static final ConfigDef.Validator NOT_NULL = new ConfigDef.NonNullValidator();

    UnwrapConfig(Map<String, ?> settings) {
        super(definition(), settings, false);
        // A misspelt filter would let through what it is to keep out.
        Set<String> unknown = new TreeSet<>(originals().keySet());
        unknown.removeAll(values().keySet());
        unknown.removeAll(WORKER_SETTINGS);
        if (!unknown.isEmpty()) {
            throw new ConfigException("Unwrap has no setting " + String.join(" or ", unknown) + ". It has "
                    + String.join(", ", new TreeSet<>(values().keySet())) + ".");
        }
    }

    static ConfigDef definition() {
        return new ConfigDef()
                .define(
                        DELETE_MODE,
                        STRING,
                        "tombstone",
                        oneOf(DeleteHandling.MODES.keySet()),
                        HIGH,
                        "What a delete becomes. tombstone: a null value. delete-to-tombstone: a null value and schema."
                                + " rewrite: the last row, with __deleted set to true. rewrite-with-tombstone: that"
                                + " row, then a tombstone. drop: nothing.")
                .define(
                        ADD_FIELDS,
                        LIST,
                        "",
                        references(),
                        MEDIUM,
                        "Comma-separated list of envelope fields to add to the row, such as op,source.ts_ms,row_version:version.")
                .define(ADD_FIELDS_PREFIX, STRING, "__", NOT_NULL, LOW, "Prefix of each added field's name.")
                .define(
                        ADD_HEADERS,
                        LIST,
                        "",
                        references(),
                        MEDIUM,
                        "Comma-separated list of envelope fields to add as headers, written as in add.fields.")
                .define(ADD_HEADERS_PREFIX, STRING, "__", NOT_NULL, LOW, "Prefix of each added header's name.")
                .define(
                        ROUTE_BY_FIELD,
                        STRING,
                        "",
                        NOT_NULL,
                        LOW,
                        "Column whose value becomes the record's topic, unless it is null or blank.")
                .define(
                        SKIPPED_OPERATIONS,
                        LIST,
                        "",
                        oneOf(List.of("c", "i", "u", "d", "r", "t", "none")),
                        MEDIUM,
                        "Comma-separated list of operations to filter out, as op spells them. c and i both mean an insert.")
                .define(
                        SKIPPED_CAUSES,
                        LIST,
                        "",
                        oneOf(List.of(
                                "write",
                                "ttl",
                                "schema",
                                "truncate",
                                "snapshot",
                                "repair",
                                "withheld",
                                "forget",
                                "unselected")),
                        MEDIUM,
                        "Comma-separated list of the values of source.cause whose row events are filtered out. If any is set, so are the deletes of a repair.")
                .define(
                        UNFLATTENABLE,
                        STRING,
                        "fail",
                        oneOf(List.of("fail", "warn", "pass")),
                        LOW,
                        "What to do with a change event that no flat row can express, such as a range delete or an append to a"
                                + " list. fail: an error. warn: leave that part out. pass: keep the envelope.")
                .define(
                        DROP_FIELDS_HEADER,
                        STRING,
                        null,
                        LOW,
                        "Header that lists fields to remove from its record's value.")
                .define(DROP_FIELDS_FROM_KEY, BOOLEAN, false, LOW, "Whether those fields leave the key too.")
                .define(DROP_ONLY_OPTIONAL, BOOLEAN, true, LOW, "Whether required fields stay, though listed.")
                .define(
                        REPLACE_NULL,
                        BOOLEAN,
                        true,
                        LOW,
                        "Whether a null becomes its field's default. Tailrace's own columns have no defaults.")
                .define(
                        OLD_DELETE_MODE,
                        STRING,
                        null,
                        oneOf(DeleteHandling.OLD_MODES.keySet()),
                        LOW,
                        "Older setting, unused if " + DELETE_MODE + " is set. none: a delete becomes a null value."
                                + " It is drop if only drop.tombstones is set.")
                .define(
                        OLD_DROP_TOMBSTONES,
                        BOOLEAN,
                        null,
                        LOW,
                        "Older setting, unused if " + DELETE_MODE
                                + " is set. false keeps the tombstone after a delete.")
                .define(
                        OLD_SOURCE_FIELDS,
                        LIST,
                        "",
                        references(),
                        LOW,
                        "Older setting: comma-separated list of fields of source to add to the row, each with __ before its name.")
                .define(
                        OLD_OPERATION_HEADER,
                        BOOLEAN,
                        false,
                        LOW,
                        "Older setting: whether to add op as the header __debezium-operation.");
    }

    DeleteHandling deleteHandling() {
        String oldMode = getString(OLD_DELETE_MODE);
        Boolean dropsTombstones = getBoolean(OLD_DROP_TOMBSTONES);
        if (originals().get(DELETE_MODE) != null || (oldMode == null && dropsTombstones == null)) {
            return requireNonNull(DeleteHandling.MODES.get(word(DELETE_MODE, "tombstone")));
        }
        return new DeleteHandling(
                requireNonNull(DeleteHandling.OLD_MODES.get(word(OLD_DELETE_MODE, "drop"))),
                Boolean.FALSE.equals(dropsTombstones));
    }

    List<FieldReference> addedFields() {
        List<FieldReference> fields = references(ADD_FIELDS, getString(ADD_FIELDS_PREFIX));
        entries(get(OLD_SOURCE_FIELDS))
                .forEach(field -> fields.add(new FieldReference(List.of("source"), field, "__" + field)));
        return fields;
    }

    List<FieldReference> addedHeaders() {
        List<FieldReference> headers = references(ADD_HEADERS, getString(ADD_HEADERS_PREFIX));
        if (getBoolean(OLD_OPERATION_HEADER)) {
            headers.add(new FieldReference(List.of(), "op", "__debezium-operation"));
        }
        return headers;
    }

    String word(String setting, String fallback) {
        return getString(setting) == null ? fallback : getString(setting).toLowerCase(Locale.ROOT);
    }

    Set<String> words(String setting) {
        return entries(get(setting)).stream()
                .map(word -> word.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    private List<FieldReference> references(String setting, String prefix) {
        return entries(get(setting)).stream()
                .map(entry -> FieldReference.parse(setting, entry, prefix))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static ConfigDef.Validator references() {
        return ConfigDef.LambdaValidator.with(
                (setting, value) -> entries(value).forEach(entry -> FieldReference.parse(setting, entry, "")),
                () -> "[struct.]field[:name], ...");
    }

    private static ConfigDef.Validator oneOf(Collection<String> words) {
        String choices = String.join(", ", new TreeSet<>(words));
        return ConfigDef.LambdaValidator.with(
                (setting, value) -> {
                    for (String entry : entries(value)) {
                        if (!words.contains(entry.toLowerCase(Locale.ROOT))) {
                            throw new ConfigException(setting, entry, "Choose from: " + choices + ".");
                        }
                    }
                },
                () -> choices);
    }

    private static List<String> entries(Object value) {
        if (value instanceof List<?> list) {
            return list.stream()
                    .map(String::valueOf)
                    .filter(entry -> !entry.isEmpty())
                    .distinct()
                    .toList();
        }
        return value == null ? List.of() : List.of(value.toString());
    }
}
