package io.tailrace.server.setup;

import io.tailrace.apply.connectors.Deployment;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.settings.SettingLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;

/** Reads the settings file of a server: any of the shared settings and the reconciler's, none of them required. */
public final class ExtraSettings {
    private static final Map<String, String> STAND_INS = Map.of(
            PipelineSettings.TOPIC_PREFIX, Deployment.DEFAULT_PREFIX,
            PipelineSettings.BOOTSTRAP_SERVERS, "localhost:9092",
            RegistrySettings.URL, "http://localhost:8081");

    private ExtraSettings() {}

    /** With references filled in, and paths that hold from any folder. */
    public static Map<String, String> read(Path file, Set<String> reconcilerNames) {
        ConfigDef definition = PipelineSettings.definition();
        reconcilerNames.stream()
                .filter(name -> !definition.names().contains(name))
                .forEach(name -> definition.define(name, ConfigDef.Type.STRING, null, ConfigDef.Importance.LOW, ""));
        Map<String, String> given = new HashMap<>();
        PipelineSettings checked = PipelineSettings.load(file, definition, lines -> {
            List<SettingLine> all = new ArrayList<>(
                    lines.stream().filter(line -> !line.value().isEmpty()).toList());
            all.forEach(line -> given.put(line.name(), line.value()));
            STAND_INS.forEach((name, value) -> {
                if (!given.containsKey(name)) {
                    all.add(new SettingLine(0, name, value));
                }
            });
            return all;
        });
        given.replaceAll((name, value) -> definition.names().contains(name) && name.matches(".*\\.(location|file|dir)")
                ? checked.path(name).toString()
                : value);
        return given;
    }
}
