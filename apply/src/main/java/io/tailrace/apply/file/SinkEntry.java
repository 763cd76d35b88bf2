package io.tailrace.apply.file;

import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.smt.select.SelectionRules;
import io.tailrace.support.settings.NameSuggestions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * One sink of a pipeline file.
 *
 * @param tables none for every captured table
 * @param settings of the connector, as the file gives them
 */
public record SinkEntry(
        String name,
        Place place,
        SinkProvider provider,
        Typed url,
        List<TableEntry> tables,
        @Nullable Typed hashKey,
        Map<String, Typed> settings) {
    static final List<String> KEYS = List.of("type", "url", "tables", "hash_key", "secret", "settings");

    static final String NAME = "\\w[\\w.-]{0,99}";
    private static final String SECRET = "secret";

    static SinkEntry of(YamlValue sink) {
        if (!sink.name().matches(NAME)) {
            throw sink.place().problem("a sink's name has up to 100 letters, digits, dots, _ and -.");
        }
        if (KEYS.contains(sink.name()) && !sink.isMapping()) {
            throw sink.problem("belongs to a sink. Give the sink a name, and indent its keys under that.");
        }
        Optional<SinkProvider> known = sink.entries().values().stream()
                .filter(value -> value.name().equalsIgnoreCase("type"))
                .findFirst()
                .map(SinkEntry::providerOf);
        Map<String, YamlValue> fields = sink.fields(KEYS, key -> hint(key, known));
        SinkProvider provider = known.orElseThrow(
                () -> sink.problem("has no type. Choose from " + String.join(", ", typeNames()) + "."));
        YamlValue url = Optional.ofNullable(fields.get("url")).orElseThrow(() -> sink.problem("has no url. Add it."));
        Map<String, Typed> settings = new LinkedHashMap<>();
        YamlValue secret = fields.get(SECRET);
        if (secret != null && !provider.config().names().contains(SECRET)) {
            throw secret.problem(
                    "is not for a sink of the type " + provider.types().get(0) + ". Put its password in the url.");
        }
        if (secret != null) {
            settings.put(SECRET, secret.text());
        }
        Optional.ofNullable(fields.get("settings")).map(YamlValue::flattened).ifPresent(settings::putAll);
        if (provider.config().names().contains(SECRET) && !settings.containsKey(SECRET)) {
            throw sink.problem("has no secret. Add one, as ${env:NAME}.");
        }
        SinkEntry entry = new SinkEntry(
                sink.name(),
                sink.place(),
                provider,
                url.text(),
                Optional.ofNullable(fields.get("tables")).map(TableEntry::allOf).orElse(List.of()),
                Optional.ofNullable(fields.get("hash_key")).map(YamlValue::text).orElse(null),
                settings);
        entry.checkTables();
        return entry;
    }

    private static Optional<String> hint(String key, Optional<SinkProvider> provider) {
        if (TableEntry.KEYS.contains(key) && !key.equals("name")) {
            return Optional.of("It belongs to one of tables: put it under that table's - name: line.");
        }
        if (key.matches("(?i)user(name)?|password|host|port|database")) {
            return Optional.of("Put it in the url.");
        }
        return provider.filter(sink -> sink.config().names().contains(key)).map(sink -> "Indent it under settings:.");
    }

    private static SinkProvider providerOf(YamlValue type) {
        String typed = type.text().text().toLowerCase(Locale.ROOT);
        return SinkProvider.all().stream()
                .filter(provider -> provider.types().contains(typed))
                .findFirst()
                .orElseThrow(() -> type.problem("names no kind of sink. "
                        + NameSuggestions.nearest(typed, typeNames(), typed.length() / 2)
                                .map(near -> "Did you mean " + near + "?")
                                .orElse("Choose from " + String.join(", ", typeNames()) + ".")));
    }

    private static List<String> typeNames() {
        return SinkProvider.all().stream()
                .map(provider -> provider.types().get(0))
                .sorted()
                .toList();
    }

    private void checkTables() {
        for (TableEntry table : tables) {
            Typed hash = table.rules().get(SelectionRules.HASH);
            if (hash != null && hashKey == null) {
                throw hash.place().problem("hash needs a secret key. Give the sink a hash_key, as ${env:NAME}.");
            }
            Typed target = table.target();
            if (target != null && !takes(table, target)) {
                throw target.place()
                        .problem("a sink of the type " + provider.types().get(0)
                                + " has no target for each table. Remove it.");
            }
            // The second rule would see what the first has left.
            for (TableEntry earlier : tables.subList(0, tables.indexOf(table))) {
                if (table.name().equals(earlier.name())
                        || (!table.rules().isEmpty() && !earlier.rules().isEmpty() && table.mayOverlap(earlier))) {
                    throw table.place()
                            .problem(table.name() + " is also named on line "
                                    + earlier.place().line() + ". Give each table its rules in one entry.");
                }
            }
        }
    }

    private boolean takes(TableEntry table, Typed target) {
        try {
            return provider.target(table.name(), target.text()).isPresent();
        } catch (ConfigException e) {
            throw target.place().problem(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
