package io.tailrace.sink.common.settings;

import io.tailrace.sink.common.rows.Hashes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The settings that every sink has. */
public class SinkSettings extends AbstractConfig {
    public static final String BATCH_SIZE = "batch.size";
    public static final String RETRY_BACKOFF = "retry.backoff.ms";
    public static final String DELETE_RETENTION = "delete.retention.ms";
    public static final String TRUNCATE = "truncate.enabled";

    private final Map<String, String> given = new TreeMap<>();
    private final List<ConfiguredTransform> transforms;
    private final boolean toleratesErrors;

    /** @param definition one that was built on {@link #shared()} */
    public SinkSettings(ConfigDef definition, Map<String, String> settings) {
        super(definition, settings, false);
        settings.forEach(
                (name, value) -> given.compute(name, (unused, absent) -> value == null ? null : value.strip()));
        transforms = ConfiguredTransform.chain(given);
        toleratesErrors = "all".equalsIgnoreCase(given.get("errors.tolerance"));
    }

    public static ConfigDef shared() {
        return shared(2000);
    }

    public static ConfigDef shared(int batchSize) {
        return new ConfigDef()
                .define(
                        BATCH_SIZE,
                        ConfigDef.Type.INT,
                        batchSize,
                        Range.between(1, 1_000_000),
                        Importance.LOW,
                        "Maximum number of rows in one write. A write never waits for more than Connect's last poll brought.")
                .define(
                        TRUNCATE,
                        ConfigDef.Type.BOOLEAN,
                        true,
                        Importance.MEDIUM,
                        "Whether the deletes that TRUNCATE and DROP cause are applied. If not, the target keeps those rows.")
                .define(
                        DELETE_RETENTION,
                        ConfigDef.Type.LONG,
                        Duration.ofDays(10).toMillis(),
                        Range.between(0, Duration.ofDays(36_500).toMillis()),
                        Importance.LOW,
                        "How long a delete is remembered, so that an older event cannot bring its row back.")
                .define(
                        RETRY_BACKOFF,
                        ConfigDef.Type.LONG,
                        500L,
                        Range.between(1, Duration.ofHours(1).toMillis()),
                        Importance.LOW,
                        "Initial backoff while the target is unavailable. It doubles up to 30 seconds, and retries never end.");
    }

    /** Validates a setting with its parser, which throws {@link ConfigException}. An unset one is left alone. */
    public static ConfigDef.Validator parsedBy(Consumer<String> parser, String form) {
        return ConfigDef.LambdaValidator.with(
                (name, value) -> {
                    try {
                        if (value != null) {
                            parser.accept(value.toString());
                        }
                    } catch (ConfigException e) {
                        throw new ConfigException(name + ": " + e.getMessage());
                    }
                },
                () -> form);
    }

    /** For settings that cannot be parsed yet. */
    public static boolean hasMode(Map<String, String> settings, String mode) {
        return mode.equalsIgnoreCase(String.valueOf(settings.get("mode")).strip());
    }

    /** Whether a change of the setting changes what the target should hold, or where, and so calls for a replay. */
    protected boolean shapesRows(String name) {
        return name.equals(TRUNCATE)
                || name.equals("mode")
                || name.contains(".format")
                || name.contains("column")
                || name.startsWith("transforms")
                || name.startsWith("predicates");
    }

    /** Whether the target takes each event as news, and so must not hear of rows that a selection leaves out. */
    public boolean takesEvents() {
        return false;
    }

    /** A template's values for single tables, by {@code keyspace.table}. */
    protected final Map<String, String> byTable(String setting) {
        Map<String, String> own = new TreeMap<>();
        originalsWithPrefix(setting + ".").forEach((table, text) -> {
            if (!table.matches("\\w+\\.\\w+")) {
                throw new ConfigException("Name the setting " + setting + ".<keyspace>.<table>.");
            }
            own.put(table, String.valueOf(text).strip());
        });
        return own;
    }

    public final int batchSize() {
        return getInt(BATCH_SIZE);
    }

    public final boolean truncates() {
        return getBoolean(TRUNCATE);
    }

    /** Whether rejected records go to Connect's error reporter, instead of being set aside. */
    public final boolean toleratesErrors() {
        return toleratesErrors;
    }

    /** Whether it names a converter that cannot read a row topic as the reconciler writes it. */
    public final boolean hasOtherConverter() {
        return Stream.of("key.converter", "value.converter")
                .map(given::get)
                .anyMatch(name -> name != null && !name.contains("Avro"));
    }

    public final Set<String> maskedFields() {
        return transforms.stream()
                .filter(transform -> transform.kind().equals("MaskField"))
                .flatMap(transform ->
                        ConfiguredTransform.list(transform.settings().get("fields")).stream())
                .collect(Collectors.toSet());
    }

    /** All of the connector's settings, Connect's own too. */
    public final Map<String, String> given() {
        return Collections.unmodifiableMap(given);
    }

    public final List<ConfiguredTransform> transforms() {
        return transforms;
    }

    /** Whether the target is meant to keep rows that the topic lacks. */
    public final boolean keepsRows() {
        return !truncates() || transforms.stream().anyMatch(ConfiguredTransform::keepsRows);
    }

    /** The name of a transform that may drop deletes, for all that the sink knows. */
    public final Optional<String> unknownTransform() {
        return transforms.stream()
                .filter(ConfiguredTransform::isUnknown)
                .map(ConfiguredTransform::alias)
                .findFirst();
    }

    /** Whether every delete is known to reach the target. If not, it may hold rows that are nowhere else. */
    public final boolean passesDeletes() {
        return !keepsRows() && unknownTransform().isEmpty();
    }

    public final String connector() {
        return given.getOrDefault("name", "");
    }

    /** Changes with each setting that {@link #shapesRows}. It is stored in the target. */
    public final String selectionHash() {
        Map<String, String> shaping = new TreeMap<>(given);
        shaping.keySet().removeIf(name -> !shapesRows(name));
        return Hashes.name(shaping.toString());
    }

    public final Duration retryBackoff() {
        return Duration.ofMillis(getLong(RETRY_BACKOFF));
    }

    public final Duration deleteRetention() {
        return Duration.ofMillis(getLong(DELETE_RETENTION));
    }

    public final @Nullable String secret(String name) {
        Password password = getPassword(name);
        return password == null ? null : password.value();
    }
}
