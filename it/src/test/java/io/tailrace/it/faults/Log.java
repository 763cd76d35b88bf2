package io.tailrace.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.it.Stack;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** What a process logs from some moment on. */
record Log(Path file, long start) {
    static Log fromNow(String process) {
        Path file = Stack.sandbox().log(process);
        return new Log(file, file.toFile().length());
    }

    List<String> lines(String regex) {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(start);
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(Pattern.compile(regex).asPredicate())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void await(String regex) {
        Patience.until(regex + " in " + file, () -> !lines(regex).isEmpty());
    }
}
