package io.tailrace.it;

import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The sandbox of {@code ./dev e2e}, which outlives the tests. Its servers stay up, and Tailrace's processes start again when
 * their jars have changed.
 */
final class KeptSandbox {
    static final boolean IS_WANTED = Boolean.getBoolean("stack.keep");

    private KeptSandbox() {}

    static Sandbox start(Path dir, SandboxOptions options) {
        Path mark = dir.resolve("kept");
        try {
            if (!Files.exists(mark) || !Files.readString(mark).equals(Stack.NODES + " nodes")) {
                Sandbox.discard(dir);
            }
            FileTime since = Files.exists(mark) ? Files.getLastModifiedTime(mark) : FileTime.from(Instant.MAX);
            Sandbox sandbox = options.inBackground().start();
            if (wasBuiltAfter(since)) {
                List.copyOf(sandbox.pids().keySet()).stream()
                        .filter(name -> name.matches("agent-.*|reconciler|connect|console"))
                        .forEach(sandbox::stop);
                sandbox = options.start();
            }
            Files.writeString(mark, Stack.NODES + " nodes");
            return sandbox;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean wasBuiltAfter(FileTime time) throws IOException {
        try (Stream<Path> newer = Files.find(
                Path.of(System.getProperty("tailrace.home"), "lib"),
                1,
                (path, facts) ->
                        facts.isRegularFile() && facts.lastModifiedTime().compareTo(time) > 0)) {
            return newer.findAny().isPresent();
        }
    }
}
