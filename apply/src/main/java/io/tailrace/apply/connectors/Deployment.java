package io.tailrace.apply.connectors;

import static java.util.Objects.requireNonNull;

import io.tailrace.apply.file.PipelineFile;
import io.tailrace.apply.file.Place;
import io.tailrace.apply.file.Typed;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.secrets.Tls;
import io.tailrace.support.settings.PropertiesFile;
import io.tailrace.support.settings.SettingLine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Where a pipeline file is applied.
 *
 * @param shared the settings of Kafka, the topics and the registry as they were typed, with their references, for the connectors
 */
public record Deployment(PipelineSettings settings, Map<String, Typed> shared) {
    public static final String DEFAULT_PREFIX = "cdc";

    private static final Set<String> OF_REGISTRY =
            RegistrySettings.define(new ConfigDef()).names();
    private static final Set<String> OF_TOPICS = Set.of(
            PipelineSettings.TOPIC_PARTITIONS, PipelineSettings.REPLICATION_FACTOR, PipelineSettings.MAX_EVENT_BYTES);

    /** At the addresses in the file. */
    public static Deployment of(PipelineFile file) {
        Map<String, String> addresses = file.filledAddresses();
        addresses.putIfAbsent(PipelineSettings.TOPIC_PREFIX, DEFAULT_PREFIX);
        List<String> missing = PipelineFile.SETTINGS.keySet().stream()
                .filter(key -> !addresses.containsKey(PipelineFile.SETTINGS.get(key)))
                .sorted()
                .toList();
        if (!missing.isEmpty()) {
            throw new SetupException(file.path() + " gives no address for " + String.join(", ", missing)
                    + ". Add each, or name a settings file with --config.");
        }
        return new Deployment(
                PipelineSettings.of(addresses, PipelineSettings.definition()),
                Map.of(RegistrySettings.URL, requireNonNull(file.addresses().get(RegistrySettings.URL))));
    }

    /** At those in a settings file, which has been loaded. */
    public static Deployment of(Path settingsFile, PipelineSettings settings) {
        Map<String, Typed> shared = new TreeMap<>();
        for (SettingLine line : PropertiesFile.read(settingsFile)) {
            boolean isOfRegistry = OF_REGISTRY.contains(line.name());
            if ((isOfRegistry || OF_TOPICS.contains(line.name()) || line.name().startsWith("kafka."))
                    && !line.value().isEmpty()) {
                boolean isPath = isOfRegistry && Tls.LOCATIONS.stream().anyMatch(line.name()::endsWith);
                shared.put(
                        line.name(),
                        new Typed(
                                isPath ? settings.path(line.name()).toString() : line.value(),
                                new Place(settingsFile, line.line())));
            }
        }
        return new Deployment(settings, shared);
    }

    Map<String, Typed> registry() {
        Map<String, Typed> registry = new TreeMap<>(shared);
        registry.keySet().retainAll(OF_REGISTRY);
        return registry;
    }

    public ConnectClient connect() {
        return ConnectClient.of(settings)
                .orElseThrow(
                        () -> settings.problem(ConnectClient.URL, "is not set. Give the URL of a Connect worker."));
    }

    public Optional<SecretFolder> secretFolder() {
        return SecretFolder.of(settings);
    }
}
