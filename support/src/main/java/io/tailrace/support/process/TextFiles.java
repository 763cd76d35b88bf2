package io.tailrace.support.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Writes settings and reads logs. */
public final class TextFiles {
    private TextFiles() {}

    /** A reader sees the old text or the new, never a part. */
    public static Path replace(Path file, String text) throws IOException {
        Path draft = Files.writeString(file.resolveSibling(file.getFileName() + ".tmp"), text);
        return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The same for a file that only its owner may read, and that must outlast a power failure. */
    public static Path replacePrivately(Path file, String text) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().resolveSibling(""), ".draft", "");
        Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    public static Path writeProperties(Path file, Map<String, String> settings) throws IOException {
        return replace(file, propertiesText(settings));
    }

    /** One line for each, in order. */
    public static String propertiesText(Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        ByteArrayOutputStream escaped = new ByteArrayOutputStream();
        properties.store(escaped, null);
        return escaped.toString(ISO_8859_1)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.replace("\\:", ":").replace("\\=", "=") + "\n")
                .sorted()
                .collect(Collectors.joining());
    }

    /** One setting a line, with nothing escaped. */
    public static Path writeLines(Path file, Map<String, ?> settings, String separator) throws IOException {
        StringBuilder text = new StringBuilder();
        settings.forEach((name, value) ->
                text.append(name).append(separator).append(value).append('\n'));
        return replace(file, text.toString());
    }

    static long size(Path file) {
        return file.toFile().length();
    }

    static String readFrom(Path file, long offset) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(offset);
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
