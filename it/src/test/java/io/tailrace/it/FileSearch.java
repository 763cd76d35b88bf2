package io.tailrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Looks for ASCII text in the raw bytes of files, which a server may be replacing meanwhile. */
final class FileSearch {
    private FileSearch() {}

    static List<Path> holding(String text, Path folder) throws IOException {
        List<Path> found = new ArrayList<>();
        for (File file : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
            try {
                if (file.isDirectory()) {
                    found.addAll(holding(text, file.toPath()));
                } else if (!file.getName().endsWith("index")
                        && Files.readString(file.toPath(), ISO_8859_1).contains(text)) {
                    found.add(file.toPath());
                }
            } catch (NoSuchFileException gone) {
                // It holds nothing any more.
            }
        }
        return found;
    }
}
