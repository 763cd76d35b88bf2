package io.tailrace.verifier.sinks;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.TextFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/**
 * Reads a connector from the JSON with which it is registered. Placeholders are filled only here, in a file that the user
 * has named: were those from Connect filled too, whoever may register a connector could have this machine's files sent to
 * a server of their choice.
 */
final class ConnectorFiles {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(
                    DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** The worker's own settings, which no reader needs. */
    private static final Pattern NOT_THE_SINKS = Pattern.compile(
            "((key|value|header)\\.converter|(consumer|producer|admin)\\.override|errors|predicates)\\b.*|transforms(?!\\.[^.]+\\.(hash|where|exclude|tables)\\b).*");

    private ConnectorFiles() {}

    static ConnectorInfo read(Path file) {
        JsonNode json = parse(file);
        JsonNode given = json.has("config") ? json.path("config") : json;
        Map<String, String> config = new HashMap<>();
        given.forEachEntry((name, value) -> {
            if (value.isContainerNode()) {
                throw new SetupException(file + ": " + name + " must be a string. Connect takes no lists or objects.");
            }
            if (!value.isNull()) {
                config.put(name, value.asText());
            }
        });
        String name = json.path("name").asText(config.getOrDefault("name", "")).strip();
        if (name.isEmpty() || !config.containsKey("connector.class")) {
            throw new SetupException(
                    file + " lacks the connector's name or its connector.class. Give the JSON with which"
                            + " it was registered.");
        }
        fill(file, config);
        return assumed(name, config);
    }

    /** Nothing is known of its state, so it is waited for like one that runs. */
    static ConnectorInfo assumed(String name, Map<String, String> config) {
        return new ConnectorInfo(
                name, "sink", Map.copyOf(config), ConnectorInfo.RUNNING, List.of(ConnectorInfo.RUNNING));
    }

    /** The names of the sink's own settings that have one. */
    static List<String> withPlaceholders(Map<String, String> config) {
        return config.entrySet().stream()
                .filter(setting -> !NOT_THE_SINKS.matcher(setting.getKey()).matches())
                .filter(setting -> ConfigTransformer.DEFAULT_PATTERN
                        .matcher(setting.getValue())
                        .find())
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private static void fill(Path file, Map<String, String> config) {
        Map<String, ConfigProvider> providers = Map.of(
                "file",
                new FileConfigProvider(),
                "directory",
                new DirectoryConfigProvider(),
                "env",
                new EnvVarConfigProvider());
        providers.values().forEach(provider -> provider.configure(Map.of()));
        for (String name : withPlaceholders(config)) {
            Map<String, String> setting = Map.of(name, config.getOrDefault(name, ""));
            String problem =
                    file + ": the placeholder in " + name + " cannot be filled here. Check that its file, key or"
                            + " variable exists, or write the value in its place.";
            try {
                Map<String, String> filled =
                        new ConfigTransformer(providers).transform(setting).data();
                if (filled.equals(setting)) {
                    throw new SetupException(problem);
                }
                config.putAll(filled);
            } catch (ConfigException e) {
                throw new SetupException(problem, e);
            }
        }
    }

    private static JsonNode parse(Path file) {
        try {
            // From bytes, Jackson skips a byte order mark.
            return JSON.readTree(TextFile.read(file, 1).getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            // The parser's own message may quote a password.
            String line = e instanceof JsonProcessingException json && json.getLocation() != null
                    ? " line " + json.getLocation().getLineNr()
                    : "";
            throw new SetupException(file + line
                    + " is not JSON, or has a name twice. Give the JSON with which the connector was registered.");
        }
    }
}
