package io.tailrace.sink.postgres.settings;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Finds the settings that would not do what they say. To ignore one would put data where its owner does not expect it. */
public final class IneffectiveSettings {
    private static final String OWN_TABLE =
            "Make the table with the columns that you want, and set " + PostgresSettings.ADD_COLUMNS + " to false.";

    /** Those of other JDBC sinks for which this one has an answer of its own. */
    private static final Map<String, String> FOREIGN = Map.of(
            "collection.name.format", "Use " + PostgresSettings.TABLE_NAME + ".",
            "fields.whitelist", OWN_TABLE,
            "field.include.list", OWN_TABLE,
            "field.exclude.list", OWN_TABLE,
            "auto.evolve", "Use " + PostgresSettings.ADD_COLUMNS + ".",
            "schema.evolution", "Use " + PostgresSettings.ADD_COLUMNS + ".",
            "delete.enabled", "Set " + PostgresSettings.MODE + " to soft-delete to keep deleted rows.",
            "insert.mode", "Set " + PostgresSettings.MODE + " to history to keep every version.");

    private IneffectiveSettings() {}

    /** The problem with each, by its name. */
    public static Map<String, String> in(Map<String, String> settings) {
        Map<String, String> problems = new TreeMap<>();
        FOREIGN.forEach((name, remedy) -> {
            if (settings.containsKey(name)) {
                problems.put(name, "Remove " + name + ", which this sink does not have. " + remedy);
            }
        });
        if (value(settings, PostgresSettings.DROP_COLUMNS).equals("true")
                && value(settings, PostgresSettings.MODE).equals(TableMode.HISTORY.label())) {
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
}
