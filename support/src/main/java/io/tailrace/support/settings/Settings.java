package io.tailrace.support.settings;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.secrets.Tls;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * A properties file, checked against a definition. Each fault is one {@link SetupException} line that names the file
 * and the setting. No message holds a value, since any value may be a secret in the wrong place.
 */
public class Settings {
    private static final Pattern SETTING_NAME = Pattern.compile("[a-z][a-z0-9_-]{0,30}(\\.[a-zA-Z0-9_-]{1,30}){1,9}");
    private static final Pattern QUOTED_OR_COMMENTED = Pattern.compile("^[\"'\u201C\u2018].*[\"'\u201D\u2019]$|\\s#");
    private static final Pattern UNKNOWN_REFERENCE = Pattern.compile("\\$\\{.*}|^\\$[A-Z_]+(/|$)");
    private static final int TYPO_EDITS = 2;

    private final @Nullable Path file;
    private final Map<String, SettingLine> entries = new LinkedHashMap<>();
    private final Map<String, Object> values = new HashMap<>();

    /**
     * Checks the entries of a file, or with no file those of a connector.
     *
     * @param openPrefix names that start with it are passed on to a library, whose plugins may define any name
     * @param openNames the known names with that prefix: a name that is nearly one of them is refused as misspelt
     */
    public Settings(
            @Nullable Path file,
            List<SettingLine> given,
            ConfigDef definition,
            String openPrefix,
            Collection<String> openNames) {
        this.file = file;
        Set<String> known = new HashSet<>(definition.names());
        known.addAll(openNames);
        for (SettingLine entry : given) {
            if (!known.contains(entry.name())) {
                refuseUnlessOpen(entry, known, openPrefix);
            }
            SettingLine earlier = entries.put(entry.name(), entry);
            if (earlier != null) {
                throw problem(entry.name(), "is also set on line " + earlier.line() + ". Keep one of them.");
            }
        }
        definition.configKeys().values().forEach(this::parse);
    }

    /** The file's entries, with their references resolved. */
    public static List<SettingLine> read(Path file) {
        return PropertiesFile.read(file).stream()
                .map(new SecretReferences(file)::resolve)
                .toList();
    }

    private void refuseUnlessOpen(SettingLine entry, Set<String> known, String openPrefix) {
        String name = entry.name();
        boolean open = name.startsWith(openPrefix);
        Optional<String> typo = NameSuggestions.nearest(name, known, TYPO_EDITS);
        if (open && typo.isEmpty()) {
            return;
        }
        String place = file == null ? "In the configuration" : file + " line " + entry.line();
        if (file != null
                && typo.isEmpty()
                && (entry.value().isEmpty() || !SETTING_NAME.matcher(name).matches())) {
            // It may be the second half of a secret, so it is not shown.
            throw new SetupException(place + " is not a known setting. Write name=value, and start comments with #.");
        }
        String hint = typo.or(() -> Optional.of(openPrefix + name).filter(known::contains))
                .or(() -> NameSuggestions.nearest(name, known, name.length() / 2))
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("Remove it.");
        throw new SetupException(place + ": there is no setting " + name + ". " + hint);
    }

    private void parse(ConfigKey key) {
        SettingLine entry = entries.get(key.name);
        if (entry == null || entry.value().isEmpty()) {
            if (!key.hasDefault()) {
                throw problem(key.name, "is not set. " + (key.documentation == null ? "" : key.documentation));
            }
            values.put(key.name, key.defaultValue);
            return;
        }
        if (key.type != ConfigDef.Type.PASSWORD
                && QUOTED_OR_COMMENTED.matcher(entry.value()).find()) {
            throw problem(key.name, "has quotes or a comment, which would be part of its value. Remove them.");
        }
        if (key.type != ConfigDef.Type.PASSWORD
                && UNKNOWN_REFERENCE.matcher(entry.value()).find()) {
            throw problem(key.name, "has a reference of an unknown kind. Write ${env:NAME} or ${file:PATH}.");
        }
        Object value;
        try {
            value = ConfigDef.parseType(key.name, entry.value(), key.type);
        } catch (ConfigException e) {
            throw problem(key.name, "must be " + describe(key.type) + ".");
        }
        try {
            if (key.validator != null) {
                key.validator.ensureValid(key.name, value);
            }
        } catch (ConfigException e) {
            throw problem(key.name, "is not valid. " + withoutValue(e, key.name));
        }
        values.put(key.name, value);
    }

    private static String describe(ConfigDef.Type type) {
        return switch (type) {
            case BOOLEAN -> "true or false";
            case SHORT -> "a whole number up to " + Short.MAX_VALUE + ", in digits alone";
            case INT -> "a whole number up to " + Integer.MAX_VALUE + ", in digits alone";
            case LONG -> "a whole number, in digits alone";
            case DOUBLE -> "a number such as 1.5";
            default -> "a " + type.name().toLowerCase(Locale.ROOT);
        };
    }

    private static String withoutValue(ConfigException e, String name) {
        String message = String.valueOf(e.getMessage());
        String lead = " for configuration " + name + ": ";
        int at = message.lastIndexOf(lead);
        return at >= 0 ? message.substring(at + lead.length()) : message.startsWith("Invalid value") ? "" : message;
    }

    /** A fault of one setting, to be thrown. The complaint continues a sentence that starts with the name. */
    public final SetupException problem(String name, String complaint) {
        SettingLine entry = entries.get(name);
        String place = file == null ? "" : file + (entry == null ? "" : " line " + entry.line()) + ": ";
        return new SetupException((place + name + " " + complaint).strip());
    }

    /** Whether the setting has a value, from the file or by default. The accessors below need one. */
    public final boolean has(String name) {
        return values.get(name) != null;
    }

    public final String string(String name) {
        return (String) value(name);
    }

    public final String secret(String name) {
        return ((Password) value(name)).value();
    }

    public final int integer(String name) {
        return ((Number) value(name)).intValue();
    }

    public final long longValue(String name) {
        return ((Number) value(name)).longValue();
    }

    public final Duration millis(String name) {
        return Duration.ofMillis(longValue(name));
    }

    public final boolean bool(String name) {
        return (Boolean) value(name);
    }

    public final List<String> list(String name) {
        return ((List<?>) value(name))
                .stream().map(String::valueOf).filter(item -> !item.isEmpty()).toList();
    }

    /** An absolute path. A relative one starts at the folder of the settings file. */
    public final Path path(String name) {
        String text = string(name);
        if (text.startsWith("~")) {
            throw problem(name, "starts with ~, which only a shell expands. Write the whole path.");
        }
        try {
            return (file == null
                            ? Path.of(text).toAbsolutePath()
                            : file.toAbsolutePath().resolveSibling(text))
                    .normalize();
        } catch (InvalidPathException e) {
            throw problem(name, "is not a path: " + e.getReason() + ".");
        }
    }

    /** The settings in the file whose names start with the prefix, without it. */
    public final Map<String, Object> withPrefix(String prefix) {
        Map<String, Object> found = new HashMap<>();
        entries.forEach((name, entry) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), entry.value());
            }
        });
        return found;
    }

    /** From the settings that {@link Tls#define} added under the prefix. */
    public final SSLContext tls(String prefix) {
        try {
            return Tls.context(values(), prefix);
        } catch (ConfigException e) {
            throw new SetupException(String.valueOf(e.getMessage()), e);
        }
    }

    /** With the locations of trust stores and key stores as absolute paths. */
    public final Map<String, Object> values() {
        Map<String, Object> resolved = new HashMap<>(values);
        values.keySet().stream()
                .filter(name -> has(name) && Tls.LOCATIONS.stream().anyMatch(name::endsWith))
                .forEach(name -> resolved.put(name, path(name).toString()));
        return resolved;
    }

    private Object value(String name) {
        Object value = values.get(name);
        if (value == null) {
            throw problem(name, "is not set.");
        }
        return value;
    }
}
