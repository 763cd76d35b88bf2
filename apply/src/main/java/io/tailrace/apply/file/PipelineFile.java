package io.tailrace.apply.file;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.SecretReferences;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file that is well formed.
 *
 * @param name tells its connectors from those of other files; null for the topic prefix
 * @param addresses under the names of the shared settings
 * @param scylla null where agents are the source
 */
public record PipelineFile(
        Path path,
        @Nullable String name,
        Map<String, Typed> addresses,
        @Nullable ScyllaEntry scylla,
        List<SinkEntry> sinks) {
    static final List<String> KEYS = List.of("kafka", "registry", "connect", "prefix", "name", "scylla", "sinks");

    /** The setting that each key stands for. */
    public static final Map<String, String> SETTINGS = Map.of(
            "kafka", PipelineSettings.BOOTSTRAP_SERVERS,
            "registry", RegistrySettings.URL,
            "connect", ConnectClient.URL,
            "prefix", PipelineSettings.TOPIC_PREFIX);

    /** @throws SetupException with the line and the cause */
    public static PipelineFile read(Path path) {
        YamlValue root = YamlValue.read(path);
        Map<String, YamlValue> fields = root.fields(
                KEYS,
                key -> SinkEntry.KEYS.contains(key)
                        ? Optional.of("It belongs to a sink: indent it under the sink's name.")
                        : Optional.empty());
        Map<String, Typed> addresses = new LinkedHashMap<>();
        fields.forEach((key, value) -> {
            String setting = SETTINGS.get(key);
            if (setting != null) {
                addresses.put(
                        setting,
                        new Typed(value.words().stream().map(Typed::text).collect(joining(",")), value.place()));
            }
        });
        YamlValue sinks = fields.get("sinks");
        if (sinks == null || sinks.isAbsent()) {
            throw (sinks == null ? root : sinks)
                    .place()
                    .problem("there are no sinks. Indent each under sinks:, or write sinks: {} for none.");
        }
        YamlValue name = fields.get("name");
        return new PipelineFile(
                path,
                name == null ? null : name.text().text(),
                addresses,
                Optional.ofNullable(fields.get("scylla")).map(ScyllaEntry::of).orElse(null),
                sinks.entries().values().stream().map(SinkEntry::of).toList());
    }

    /** The addresses with their references filled in, each checked as its setting is. */
    public Map<String, String> filledAddresses() {
        Map<String, String> filled = new HashMap<>();
        SETTINGS.forEach((key, setting) -> {
            Typed typed = addresses.get(setting);
            if (typed == null) {
                return;
            }
            try {
                String text = new SecretReferences(path).fill(typed.text()).strip();
                ConfigDef.ConfigKey definition = requireNonNull(
                        PipelineSettings.definition().configKeys().get(setting));
                definition.validator.ensureValid(setting, ConfigDef.parseType(setting, text, definition.type));
                filled.put(setting, text);
            } catch (ConfigException | SetupException e) {
                throw typed.place().problem(key + " is not valid. " + e.getMessage());
            }
        });
        return filled;
    }
}
