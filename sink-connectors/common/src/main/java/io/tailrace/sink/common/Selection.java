package io.tailrace.sink.common;

import java.util.Map;
import java.util.TreeMap;

/**
 * Which rows a connector writes, and in what form.
 *
 * @param hash changes with each setting that shapes them
 * @param passesDeletes whether every delete is known to reach the target
 */
record Selection(String connector, String hash, boolean passesDeletes) {
    static Selection of(SinkSettings settings, Map<String, String> given) {
        Map<String, String> shaping = new TreeMap<>();
        given.forEach((name, value) -> {
            if (settings.shapesRows(name) && value != null) {
                shaping.put(name, value.strip());
            }
        });
        return new Selection(given.getOrDefault("name", ""), Hashes.name(shaping.toString()), settings.passesDeletes());
    }
}
