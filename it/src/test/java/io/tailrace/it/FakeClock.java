package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** A wall clock that processes can be started under, through libfaketime. The machine's clock is left alone. */
public record FakeClock(Path file) {
    private static final String LIBRARY = "libfaketimeMT.so.1";

    /** Its processes follow within a second. */
    public void set(Duration offset) throws IOException {
        Path draft = Files.writeString(file.resolveSibling("clock.tmp"), "%+d%n".formatted(offset.toSeconds()));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    public void restart(String process) throws IOException {
        Stack.sandbox().environment(process, variables());
        try {
            Stack.sandbox().restart(process);
        } finally {
            Stack.sandbox().environment(process, Map.of());
        }
        cleanUpAfter(Stack.sandbox().pids().get(process));
    }

    public Map<String, String> variables() throws IOException {
        return Map.of(
                "LD_PRELOAD", library().toString(),
                "FAKETIME_TIMESTAMP_FILE", file.toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                // With that fix, a JVM's timed waits return at once.
                "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                "NO_FAKE_STAT", "1");
    }

    /** The library leaves these behind, and would fail in a later process with the same id. */
    public static void cleanUpAfter(long pid) throws IOException {
        Files.deleteIfExists(Path.of("/dev/shm/faketime_shm_" + pid));
        Files.deleteIfExists(Path.of("/dev/shm/sem.faketime_sem_" + pid));
    }

    /** Where Debian's package puts it, or make install. */
    public static Path library() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
            var found = Stream.concat(folders, Stream.of(Path.of("/usr/local/lib")))
                    .map(folder -> folder.resolve("faketime").resolve(LIBRARY))
                    .filter(Files::exists)
                    .findFirst();
            assertThat(found)
                    .as("%s, which the package libfaketime has", LIBRARY)
                    .isPresent();
            return found.orElseThrow();
        }
    }
}
