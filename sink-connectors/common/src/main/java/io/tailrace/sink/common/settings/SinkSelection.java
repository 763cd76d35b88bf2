package io.tailrace.sink.common.settings;

import io.tailrace.sink.common.rows.Hashes;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which rows a connector writes, and in what form.
 *
 * @param hash changes with each setting that shapes them
 * @param passesDeletes whether every delete is known to reach the target
 */
public record SinkSelection(String connector, String hash, boolean passesDeletes) {
    public static SinkSelection of(SinkSettings settings, Map<String, String> given) {
        Map<String, String> shaping = new TreeMap<>();
        given.forEach((name, value) -> {
            if (settings.shapesRows(name) && value != null) {
                shaping.put(name, value.strip());
            }
        });
        return new SinkSelection(
                given.getOrDefault("name", ""), Hashes.name(shaping.toString()), settings.passesDeletes());
    }
}
