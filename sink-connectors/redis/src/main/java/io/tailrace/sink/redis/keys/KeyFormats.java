package io.tailrace.sink.redis.keys;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.redis.client.RedisSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The templates of keys: one for all tables, and those of single tables, whose placeholders are their columns. */
public final class KeyFormats {
    static final String KEY = "key";
    private static final Pattern OF_A_TABLE =
            Pattern.compile(Pattern.quote(RedisSettings.KEY_FORMAT) + "\\.\\w+\\.\\w+");
    /** A comma, unless it is within a placeholder. */
    private static final Pattern SEPARATOR = Pattern.compile("\\s*,(?![^{]*})\\s*");

    private static final Pattern GROUP = Pattern.compile("(?is)members\\s*\\(\\s*(.*?)\\s*(\\))?");

    private final Set<Template> groups = new HashSet<>();
    private final Map<String, List<Template>> bySetting = new HashMap<>();

    private final RedisSettings settings;
    private final Set<String> checked = new HashSet<>();

    public KeyFormats(RedisSettings settings) {
        this.settings = settings;
        KeyRules.problems(settings).values().forEach(problem -> {
            throw new ConfigException(problem);
        });
        settings.keyFormats()
                .forEach((name, text) -> bySetting.put(name, parse(name, text, settings.mirrors(), groups::add)));
    }

    /** Throws {@link TableBlockedException} if the general format cannot be what the user meant for the table. */
    public void checkTable(SinkEvent example) {
        String setting = settingOf(example);
        if (!hasAnyOwn() || bySetting.containsKey(setting) || checked.contains(setting)) {
            return;
        }
        Optional<String> misspelt = KeyRules.lookalike(setting, bySetting.keySet());
        if (misspelt.isPresent() && !(settings.mirrors() && settings.statesKeyFormat())) {
            throw new TableBlockedException(setting + " is not set, and " + misspelt.get() + " looks like it. Correct"
                    + " that name or, if it is another table's, set this one too.");
        }
        if (!settings.mirrors() && !settings.statesKeyFormat()) {
            throw new TableBlockedException(setting + " is not set, so the table's changes would clear nothing. Set it,"
                    + " or leave the table's topic out, or set " + RedisSettings.KEY_FORMAT + " for all other tables.");
        }
        if (settings.mirrors()) {
            KeyRules.requireApart(KeyPattern.of(this, example).get(0), setting, bySetting);
        }
        checked.add(setting);
    }

    /**
     * @param distinct whether two rows must never get one key
     * @param groups takes those of the templates that name a set of keys
     */
    static List<Template> parse(String name, String text, boolean distinct, Consumer<Template> groups) {
        try {
            List<Template> templates =
                    name.equals(RedisSettings.KEY_FORMAT) ? general(text, distinct) : own(name, text, distinct, groups);
            if (distinct
                    && !templates.stream()
                            .flatMap(template -> template.separators().stream())
                            .allMatch(between -> between.contains(":"))) {
                throw new ConfigException("Put a : between every two placeholders, or two rows could get one key.");
            }
            if (!distinct) {
                KeyRules.requireExact(text, name.equals(RedisSettings.KEY_FORMAT));
            }
            return templates;
        } catch (ConfigException e) {
            throw new ConfigException(name + ": " + e.getMessage());
        }
    }

    private static List<Template> general(String text, boolean distinct) {
        if (GROUP.matcher(text.strip()).matches()) {
            throw new ConfigException(
                    "members() is for one table's templates. Set " + RedisSettings.KEY_FORMAT + ".<keyspace>.<table>.");
        }
        Template template = Template.forNames(text, KEY);
        List<String> variables = template.variables();
        if (distinct
                && !(variables.contains(KEY)
                        && (variables.containsAll(List.of("keyspace", "table")) || variables.contains("topic")))) {
            throw new ConfigException(
                    "A mirror needs ${key}, and ${keyspace} with ${table} or else ${topic}, or two rows get one key.");
        }
        return List.of(template);
    }

    private static List<Template> own(String name, String text, boolean distinct, Consumer<Template> groups) {
        if (!OF_A_TABLE.matcher(name).matches()) {
            throw new ConfigException("Name the setting " + RedisSettings.KEY_FORMAT + ".<keyspace>.<table>.");
        }
        List<Template> templates = new ArrayList<>();
        for (String part : SEPARATOR.split(text.strip(), -1)) {
            Matcher group = GROUP.matcher(part);
            boolean isGroup = group.matches();
            if (isGroup && distinct) {
                throw new ConfigException(
                        "members() deletes cached keys, which a mirror does not do. Set mode to invalidate.");
            }
            if (isGroup && group.group(2) == null) {
                throw new ConfigException("members( is not closed. It takes one template, as in members(pages:${id}).");
            }
            Template template = new Template(isGroup ? group.group(1) : part);
            if (isGroup) {
                groups.accept(template);
            }
            templates.add(template);
        }
        return templates;
    }

    /** Whether one of a table's own templates names a set of the keys to delete. */
    public boolean namesGroup(Template template) {
        return groups.contains(template);
    }

    public static String settingOf(SinkEvent event) {
        return RedisSettings.KEY_FORMAT + "." + event.shape().table();
    }

    /** None if the table has the general format. */
    public List<Template> ownOf(SinkEvent event) {
        return hasAnyOwn() ? bySetting.getOrDefault(settingOf(event), List.of()) : List.of();
    }

    boolean hasAnyOwn() {
        return bySetting.size() > 1;
    }

    public String generalKey(SinkEvent event) {
        StringJoiner key = new StringJoiner(":");
        event.keyParts().forEach(part -> key.add(escape(part)));
        return generalFormat().nameOf(event, variable -> key.toString());
    }

    Template generalFormat() {
        return bySetting.getOrDefault(RedisSettings.KEY_FORMAT, List.of()).get(0);
    }

    static @Nullable String unescape(String part) {
        return part.equals("%null")
                ? null
                : part.replace("%7D", "}")
                        .replace("%7B", "{")
                        .replace("%3A", ":")
                        .replace("%25", "%");
    }

    /** Keeps parts apart, and keeps a value from choosing a cluster's slot with braces. */
    public static String escape(@Nullable String part) {
        return part == null
                ? "%null"
                : part.replace("%", "%25")
                        .replace(":", "%3A")
                        .replace("{", "%7B")
                        .replace("}", "%7D");
    }
}
