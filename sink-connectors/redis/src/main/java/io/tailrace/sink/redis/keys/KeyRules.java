package io.tailrace.sink.redis.keys;

import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.support.settings.NameSuggestions;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Finds the templates that would not do what they say. */
public final class KeyRules {
    private static final int TYPO_EDITS = 2;
    private static final Pattern ROW_TOPICS =
            Pattern.compile("\\^?([\\w-]+-rows)(?:\\\\\\.|\\[\\.])[^|]*(\\([^()]*\\)[^|]*)?");

    private KeyRules() {}

    /** By the name of the setting. */
    public static Map<String, String> problems(RedisSettings settings) {
        Map<String, String> problems = new LinkedHashMap<>();
        Map<String, List<Template>> earlier = new LinkedHashMap<>();
        settings.keyFormats().forEach((name, text) -> {
            try {
                List<Template> templates = KeyFormats.parse(name, text, settings.mirrors(), group -> {});
                if (settings.mirrors() && !name.equals(RedisSettings.KEY_FORMAT)) {
                    templates.forEach(template -> requireApart(KeyPattern.of(template), name, earlier));
                    earlier.put(name, templates);
                }
            } catch (ConfigException | TableBlockedException e) {
                problems.put(name, String.valueOf(e.getMessage()));
            }
        });
        return problems;
    }

    /** The settings of tables whose topics the connector is sure not to read. */
    public static Map<String, String> unread(RedisSettings settings) {
        Map<String, String> problems = new LinkedHashMap<>();
        for (String name : settings.keyFormats().keySet()) {
            String ending = name.substring(RedisSettings.KEY_FORMAT.length());
            if (ending.matches("\\.\\w+\\.\\w+") && !mayRead(settings, ending)) {
                problems.put(
                        name,
                        name + " names a table whose topic the connector does not read. Correct its keyspace and"
                                + " table, whose case counts, or the connector's topics.");
            }
        }
        return problems;
    }

    private static boolean mayRead(RedisSettings settings, String ending) {
        String topics = Objects.toString(settings.originals().get("topics"), "").strip();
        String regex = Objects.toString(settings.originals().get("topics.regex"), "");
        if (!topics.isEmpty()) {
            // A topic that was copied under another name may hold any table.
            return Stream.of(topics.split("\\s*,\\s*", -1))
                    .anyMatch(topic -> topic.contains(ending) || !topic.matches(".*-rows\\.\\w+\\.\\w+"));
        }
        Matcher prefix = ROW_TOPICS.matcher(regex);
        try {
            // A topic whose plain name Kafka refuses ends in a hash.
            return !prefix.matches()
                    || Pattern.matches(regex.replaceAll("-[0-9a-f]{8}\\b", ""), prefix.group(1) + ending);
        } catch (PatternSyntaxException e) {
            return true; // Connect reports that itself.
        }
    }

    /** To find the keys that match a pattern, each event would have to go through all that the server has. */
    static void requireExact(String text, boolean isGeneral) {
        String literal = text.replaceAll("\\$\\{[^{}]+}", "");
        if (literal.contains("*")) {
            throw new ConfigException("A template names one key, so a * would match nothing. List each key, with"
                    + " commas, or have the application list them in a set, and write members(<the set's template>).");
        }
        if (isGeneral && literal.contains(",")) {
            throw new ConfigException(
                    "It takes one template. For several, set " + RedisSettings.KEY_FORMAT + ".<keyspace>.<table>.");
        }
    }

    /** Tables that differ only in their digits, such as those of two years, are not a typo. */
    static Optional<String> lookalike(String setting, Collection<String> others) {
        return NameSuggestions.nearest(
                setting,
                others.stream()
                        .filter(other -> other.equalsIgnoreCase(setting)
                                || !withoutDigits(other).equals(withoutDigits(setting)))
                        .toList(),
                TYPO_EDITS);
    }

    private static String withoutDigits(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("\\d", "");
    }

    /** Or one table's rows would replace another's, and be removed by its sweep. */
    static void requireApart(KeyPattern pattern, String setting, Map<String, List<Template>> others) {
        others.forEach((name, templates) -> {
            if (!name.equals(RedisSettings.KEY_FORMAT)
                    && templates.stream().map(KeyPattern::of).anyMatch(pattern::overlaps)) {
                throw new TableBlockedException("A template of " + name + " can give the key of a row of "
                        + setting.substring(RedisSettings.KEY_FORMAT.length() + 1)
                        + ". Start each table's keys with a word of its own.");
            }
        });
    }
}
