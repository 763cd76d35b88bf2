package io.tailrace.apply.file;

import static java.util.stream.Collectors.joining;

import io.tailrace.pipeline.connect.ScyllaSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The ScyllaDB source of a pipeline file.
 *
 * @param name of its connector; null for the usual one
 * @param tables each as {@code keyspace.table}
 * @param settings of the connector, under its own names
 */
public record ScyllaEntry(@Nullable String name, Place place, List<String> tables, Map<String, Typed> settings) {
    static final List<String> KEYS = List.of("nodes", "tables", "user", "password", "name", "settings");

    static ScyllaEntry of(YamlValue source) {
        Map<String, YamlValue> fields = source.fields(
                KEYS, key -> key.contains(".") ? Optional.of("Indent it under settings:.") : Optional.empty());
        List<Typed> tables = words(source, fields, "tables").stream()
                .map(table -> new Typed(table.text().replace("\"", ""), table.place()))
                .toList();
        for (Typed table : tables) {
            if (!table.text().matches("\\w+\\.\\w+")) {
                throw table.place().problem("write each table of the source as keyspace.table, without *.");
            }
        }

        Map<String, Typed> settings = new LinkedHashMap<>();
        settings.put(ScyllaSource.NODES, joined(words(source, fields, "nodes")));
        settings.put(ScyllaSource.TABLES, joined(tables));
        Optional.ofNullable(fields.get("user")).ifPresent(user -> settings.put(ScyllaSource.USER, user.text()));
        Optional.ofNullable(fields.get("password")).ifPresent(word -> settings.put(ScyllaSource.SECRET, word.text()));
        Optional.ofNullable(fields.get("settings"))
                .map(YamlValue::flattened)
                .orElse(Map.of())
                .forEach((setting, value) -> {
                    if (settings.putIfAbsent(setting, value) != null) {
                        throw value.place().problem(setting + " is made from the source's own keys. Remove it.");
                    }
                });

        YamlValue name = fields.get("name");
        if (name != null && !name.text().text().matches(SinkEntry.NAME)) {
            throw name.problem("has up to 100 letters, digits, dots, _ and -.");
        }
        return new ScyllaEntry(
                name == null ? null : name.text().text(),
                source.place(),
                tables.stream().map(Typed::text).toList(),
                settings);
    }

    private static List<Typed> words(YamlValue source, Map<String, YamlValue> fields, String key) {
        return Optional.ofNullable(fields.get(key))
                .map(YamlValue::words)
                .filter(words -> !words.isEmpty())
                .orElseThrow(() -> source.problem("has no " + key + ". List them."));
    }

    private static Typed joined(List<Typed> words) {
        return new Typed(
                words.stream().map(Typed::text).collect(joining(",")),
                words.get(0).place());
    }
}
