package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The first node's {@code cdc_raw}, for tests that have stopped its agent. */
final class CommitLog {
    private CommitLog() {}

    static Path folder() {
        return Stack.sandbox().folder("cassandra-1").resolve("cdc_raw");
    }

    /** Oldest first. */
    static List<Path> segmentsWithCdcData() throws IOException {
        try (Stream<Path> files = Files.list(folder())) {
            return files.filter(file -> file.toString().endsWith(".log") && Files.exists(indexOf(file)))
                    .sorted()
                    .toList();
        }
    }

    static Path indexOf(Path segment) {
        return Path.of(segment.toString().replaceFirst("\\.log$", "_cdc.idx"));
    }

    /** One character for each byte. */
    static String text(Path file) throws IOException {
        return Files.readString(file, StandardCharsets.ISO_8859_1);
    }

    /** Repeats a write to a captured table until all before it is on disk. The first sync may have begun too early. */
    static void awaitSync(String write) {
        for (int sync = 0; sync < 2; sync++) {
            List<String> before = await().until(CommitLog::indexes, all -> !all.contains(""));
            Stack.execute(write);
            await().atMost(Stack.TIMEOUT)
                    .pollDelay(Duration.ZERO)
                    .until(CommitLog::indexes, all -> !all.contains("") && !all.equals(before));
        }
    }

    private static List<String> indexes() throws IOException {
        List<String> contents = new ArrayList<>();
        for (Path segment : segmentsWithCdcData()) {
            contents.add(text(indexOf(segment)));
        }
        return contents;
    }
}
