package io.tailrace.support.settings;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;

/** Reads a file in Java's properties syntax, keeping line numbers and repeated names for the messages. */
public final class PropertiesFile {
    private static final int MAX_MEBIBYTES = 1;
    /** Byte order marks, and the other spaces that come along with text pasted from a web page. */
    private static final Pattern LEADING_SPACE = Pattern.compile("^[\\h\\f\\uFEFF\\u200B]+");

    private static final String SPACES = " \t\f\u00A0\u200B";

    private PropertiesFile() {}

    /** With its references as they were typed. */
    public static List<SettingLine> read(Path file) {
        List<String> lines = text(file).lines().toList();
        List<SettingLine> entries = new ArrayList<>();
        int next = 0;
        while (next < lines.size()) {
            int number = next + 1;
            String line = trim(lines.get(next++));
            if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
                continue;
            }
            StringBuilder whole = new StringBuilder(line);
            while (isContinued(line) && next < lines.size()) {
                line = trim(lines.get(next++));
                whole.append('\n').append(line);
            }
            parse(file, number, whole.toString())
                    .forEach((name, value) ->
                            entries.add(new SettingLine(number, trim((String) name), trim((String) value))));
        }
        return entries;
    }

    static String text(Path file) {
        return TextFile.read(file, MAX_MEBIBYTES);
    }

    private static Properties parse(Path file, int number, String line) {
        Properties parsed = new Properties();
        try {
            parsed.load(new StringReader(line));
        } catch (IOException | IllegalArgumentException e) {
            throw new SetupException(
                    file + " line " + number + ": a backslash starts an escape. Write it twice, or use /.", e);
        }
        return parsed;
    }

    private static boolean isContinued(String line) {
        int end = line.length();
        while (end > 0 && line.charAt(end - 1) == '\\') {
            end--;
        }
        return (line.length() - end) % 2 == 1;
    }

    static String trim(String text) {
        int end = text.length();
        while (end > 0 && SPACES.indexOf(text.charAt(end - 1)) >= 0) {
            end--;
        }
        return LEADING_SPACE.matcher(text.substring(0, end)).replaceFirst("");
    }
}
