package io.tailrace.support.settings;

import io.tailrace.support.errors.SetupException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in <code>${env:NAME}</code>, <code>${file:PATH}</code> and <code>${file:PATH:KEY}</code>. Kafka's config
 * providers have this syntax, but they leave in place what they cannot find, and so send it to a server as the password.
 * What is filled in is not searched for references again.
 */
public record SecretReferences(Path file) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]*)(}?)");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][\\w.-]*");

    SettingLine resolve(SettingLine entry) {
        try {
            return new SettingLine(
                    entry.line(), entry.name(), fill(entry.value()).strip());
        } catch (SetupException e) {
            throw new SetupException(
                    file + " line " + entry.line() + ": cannot fill in " + entry.name() + ". " + e.getMessage(), e);
        }
    }

    /** @throws SetupException with the cause alone */
    public String fill(String text) {
        return replace(text, SecretReferences::variable, this::content);
    }

    /** The same references as Kafka's config providers take them: a file's path is absolute, and a whole file is a directory's key. */
    public String forConnect(String text) {
        return replace(text, name -> "${env:" + checked(name) + "}", target -> {
            String[] parts = target.split(":", 2);
            Path source = path(parts[0]);
            return parts.length == 2
                    ? "${file:" + source + ":" + parts[1] + "}"
                    : "${directory:" + source.getParent() + ":" + source.getFileName() + "}";
        });
    }

    private static String replace(String text, UnaryOperator<String> variables, UnaryOperator<String> files) {
        return REFERENCE.matcher(text).replaceAll(found -> {
            if (found.group(3).isEmpty()) {
                throw new SetupException("A reference lacks its closing }. Add it.");
            }
            return Matcher.quoteReplacement((found.group(1).equals("env") ? variables : files)
                    .apply(found.group(2).strip()));
        });
    }

    private static String checked(String name) {
        if (!VARIABLE.matcher(name).matches()) {
            // The rest may be a default, and so a secret.
            throw new SetupException("Write ${env:NAME}, with the variable's name alone.");
        }
        return name;
    }

    private static String variable(String name) {
        String value = System.getenv(checked(name));
        if (value == null) {
            throw new SetupException("The environment variable " + name + " is not set. Export it.");
        }
        return value;
    }

    private String content(String target) {
        int colon = target.indexOf(':');
        Path source = path(colon < 0 ? target : target.substring(0, colon));
        if (colon < 0) {
            return PropertiesFile.trim(PropertiesFile.text(source).strip());
        }
        String key = target.substring(colon + 1);
        return PropertiesFile.read(source).stream()
                .filter(entry -> entry.name().equals(key))
                .map(SettingLine::value)
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new SetupException(source + " has no line " + key + "=. Add one."));
    }

    private Path path(String text) {
        if (text.isEmpty() || text.startsWith("~")) {
            throw new SetupException("Write ${file:PATH} or ${file:PATH:KEY}, with a whole path and no ~.");
        }
        try {
            return file.toAbsolutePath().resolveSibling(text).normalize();
        } catch (InvalidPathException e) {
            throw new SetupException("Its reference is not a path: " + e.getReason() + ".", e);
        }
    }
}
