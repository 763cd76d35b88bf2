package io.tailrace.sink.postgres;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Finds the settings that would not do what they say. To ignore one would put data where its owner does not expect it. */
final class IdleSettings {
    private static final String OWN_TABLE =
            "Make the table with the columns that you want, and set " + PostgresSettings.ADD_COLUMNS + " to false.";

    /** @param same the values that ask for what this sink does anyway */
    private record Foreign(String remedy, Set<String> same) {}

    /** Those of other JDBC sinks. */
    private static final Map<String, Foreign> FOREIGN = Map.ofEntries(
            foreign("collection.name.format", "Use " + PostgresSettings.TABLE_NAME + "."),
            foreign("fields.whitelist", OWN_TABLE),
            foreign("field.include.list", OWN_TABLE),
            foreign("field.exclude.list", OWN_TABLE),
            foreign("auto.create", "It makes each table that is missing: choose them with topics.", "true"),
            foreign("auto.evolve", "Use " + PostgresSettings.ADD_COLUMNS + ".", "true"),
            foreign("schema.evolution", "Use " + PostgresSettings.ADD_COLUMNS + ".", "basic"),
            foreign("delete.enabled", "Set " + PostgresSettings.MODE + " to soft-delete to keep deleted rows.", "true"),
            foreign("insert.mode", "Set " + PostgresSettings.MODE + " to history to keep every version.", "upsert"),
            foreign("pk.mode", "The key is always Cassandra's.", "record_key"),
            foreign("primary.key.mode", "The key is always Cassandra's.", "record_key"),
            foreign("pk.fields", "The key is always Cassandra's.", ""),
            foreign("primary.key.fields", "The key is always Cassandra's.", ""));

    private IdleSettings() {}

    /** The problem with each, by its name. */
    static Map<String, String> in(Map<String, String> settings) {
        Map<String, String> problems = new TreeMap<>();
        FOREIGN.forEach((name, foreign) -> {
            if (settings.containsKey(name) && !foreign.same().contains(value(settings, name))) {
                problems.put(name, "Remove " + name + ", which this sink does not have. " + foreign.remedy());
            }
        });
        if (value(settings, PostgresSettings.DROP_COLUMNS).equals("true")
                && value(settings, PostgresSettings.MODE).equals(Mode.HISTORY.label())) {
            problems.put(
                    PostgresSettings.DROP_COLUMNS,
                    "Remove " + PostgresSettings.DROP_COLUMNS
                            + ", since a history keeps the values of a dropped column.");
        }
        return problems;
    }

    private static String value(Map<String, String> settings, String name) {
        return Objects.requireNonNullElse(settings.get(name), "").strip().toLowerCase(Locale.ROOT);
    }

    private static Map.Entry<String, Foreign> foreign(String name, String remedy, String... same) {
        return Map.entry(name, new Foreign(remedy, Set.of(same)));
    }
}
