package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Scraped;
import io.tailrace.it.Stack;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** One process's wall clock steps back while it runs, through libfaketime. The machine's clock is left alone. */
record ClockSteps(Processes processes) {
    private static final String LIBRARY = "libfaketimeMT.so.1";

    /**
     * The step is longer than any wait here, so the process must get on without its clock catching up. Kafka is claimed:
     * a step while that is away is a documented limit.
     */
    Fault back(String victim, Duration step) {
        Fault.Strike strike = () -> {
            Path offset = Stack.sandbox().folder(victim).resolve("clock");
            set(offset, Duration.ZERO);
            restartUnder(victim, offset);
            Log log = Log.fromNow(victim);
            try {
                set(offset, step.negated());
                Patience.until(victim + "'s clock to be behind", () -> behind(victim) > step.toMillis() / 2);
                log.await("The clock has stepped back");
                if (victim.equals("reconciler")) {
                    log.await("Reconciler is running");
                    awaitGrowth(victim, "tailrace_reconciler_row_events_total");
                    Groups.awaitCommit(Groups.RECONCILERS);
                } else {
                    awaitGrowth(victim, "tailrace_agent_changes_total");
                }
            } finally {
                set(offset, Duration.ZERO);
            }
            Patience.until(victim + "'s clock to be right", () -> Math.abs(behind(victim)) < step.toMillis() / 2);
            return "it published with its clock " + step.toMinutes() + " minutes behind";
        };
        return Fault.on(victim, strike, "kafka");
    }

    private void restartUnder(String victim, Path offset) throws IOException {
        Stack.sandbox()
                .environment(
                        victim,
                        Map.of(
                                "LD_PRELOAD", library().toString(),
                                "FAKETIME_TIMESTAMP_FILE", offset.toString(),
                                "FAKETIME_CACHE_DURATION", "1",
                                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                                // With that fix, a JVM's timed waits return at once.
                                "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                                "NO_FAKE_STAT", "1"));
        try {
            processes.stop(victim);
            processes.start(victim);
        } finally {
            Stack.sandbox().environment(victim, Map.of());
        }
        // The library leaves these behind, and would fail in a later process with the same id.
        long pid = processes.pid(victim);
        Files.deleteIfExists(Path.of("/dev/shm/faketime_shm_" + pid));
        Files.deleteIfExists(Path.of("/dev/shm/sem.faketime_sem_" + pid));
    }

    private static void set(Path file, Duration offset) throws IOException {
        Path draft = Files.writeString(file.resolveSibling("clock.tmp"), "%+d%n".formatted(offset.toSeconds()));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** By the Date header of its metrics. */
    private static long behind(String victim) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(Stack.endpoints().metrics(victim) + "/metrics")
                        .toURL()
                        .openConnection();
        try {
            return System.currentTimeMillis() - connection.getHeaderFieldDate("Date", Long.MAX_VALUE);
        } finally {
            connection.disconnect();
        }
    }

    private static void awaitGrowth(String victim, String metric) {
        double before = Patience.get(metric, () -> Scraped.of(victim).sum(metric));
        Patience.until(metric + " to grow", () -> Scraped.of(victim).sum(metric) > before);
    }

    /** Where Debian's package puts it, or make install. */
    static Path library() throws IOException {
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
