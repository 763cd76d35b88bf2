package io.tailrace.smt.select;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.smt.where.Condition;
import io.tailrace.smt.where.WhereParser;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * What a selection's settings say, before any table is known.
 *
 * @param tables matches {@code keyspace.table}
 */
public record SelectionRules(
        Pattern tables,
        @Nullable Condition where,
        List<String> exclude,
        List<String> hash,
        @Nullable Password hashKey) {
    public static final String TABLES = "tables";
    public static final String WHERE = "where";
    public static final String EXCLUDE = "exclude";
    public static final String HASH = "hash";
    public static final String HASH_KEY = "hash.key";
    public static final int LEAST_KEY_LENGTH = 16;

    public static ConfigDef definition() {
        return new ConfigDef()
                .define(
                        TABLES,
                        ConfigDef.Type.LIST,
                        "*",
                        (name, value) -> patternOf(strings(value)),
                        Importance.HIGH,
                        "Comma-separated list of the tables that the rules apply to, as keyspace.table with * for any text. Other tables pass unchanged.")
                .define(
                        WHERE,
                        ConfigDef.Type.STRING,
                        null,
                        (name, value) -> condition(value),
                        Importance.HIGH,
                        "Condition in SQL that a row must meet to be in the sink.")
                .define(
                        EXCLUDE,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.HIGH,
                        "Comma-separated list of columns that the sink does not get.")
                .define(
                        HASH,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.HIGH,
                        "Comma-separated list of columns whose values are replaced by a keyed hash.")
                .define(
                        HASH_KEY,
                        ConfigDef.Type.PASSWORD,
                        null,
                        (name, value) -> checkKey(value),
                        Importance.HIGH,
                        "Secret key of the hashes, of at least " + LEAST_KEY_LENGTH + " characters.");
    }

    /** Throws {@link ConfigException}. The map may hold other settings too. */
    public static SelectionRules of(Map<String, ?> settings) {
        Map<String, Object> values = definition().parse(settings);
        SelectionRules rules = new SelectionRules(
                patternOf(strings(values.get(TABLES))),
                condition(values.get(WHERE)),
                strings(values.get(EXCLUDE)),
                strings(values.get(HASH)),
                (Password) values.get(HASH_KEY));
        if (!rules.hash.isEmpty() && rules.hashKey == null) {
            throw new ConfigException(
                    HASH + " needs " + HASH_KEY + ", or anyone could test a guess at a value. Set it.");
        }
        return rules;
    }

    /** @throws DataException with the cause, if the rules do not fit the table as it is now */
    public void check(TableDefinition table) {
        new TableRules(
                this,
                new ColumnNames(
                        table.name().toString(),
                        List.of(table),
                        table.id(),
                        table.primaryKey().size()));
    }

    private static Pattern patternOf(List<String> tables) {
        if (tables.isEmpty() || !tables.stream().allMatch(table -> table.matches("\\*|[\\w*]+\\.[\\w*]+"))) {
            throw new ConfigException(
                    "Write each of " + TABLES + " as keyspace.table, keyspace.* or *, without quotes.");
        }
        return Pattern.compile(String.join("|", tables).replace(".", "\\.").replaceAll("\\*+", ".*"));
    }

    private static @Nullable Condition condition(@Nullable Object text) {
        return text == null ? null : WhereParser.parse(text.toString());
    }

    private static void checkKey(@Nullable Object key) {
        String text = key instanceof Password password ? password.value() : null;
        if (text != null && text.matches("(?s).*\\$\\{.*}.*|\\$[A-Z_][A-Z0-9_]*")) {
            throw new ConfigException(
                    "The worker has not filled in the reference in " + HASH_KEY + ". Check its config.providers.");
        }
        if (text != null && text.length() < LEAST_KEY_LENGTH) {
            throw new ConfigException(HASH_KEY + " needs " + LEAST_KEY_LENGTH
                    + " characters or more. Make one with: openssl rand -hex 32");
        }
    }

    private static List<String> strings(@Nullable Object list) {
        return list instanceof List<?> items
                ? items.stream()
                        .map(String::valueOf)
                        .filter(item -> !item.isEmpty())
                        .toList()
                : List.of();
    }
}
