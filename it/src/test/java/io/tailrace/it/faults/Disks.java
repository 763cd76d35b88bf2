package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Scraped;
import io.tailrace.it.Stack;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What happens to the files that the agent and the reconciler rely on. */
record Disks(Processes processes, Workload workload) {
    private static final Path FULL = Path.of("/dev/full");

    /** The reconciler comes back with an empty disk, and so as a stranger to Kafka. */
    Fault wipe() {
        return Fault.on("reconciler", () -> {
            processes.kill("reconciler");
            Path state = Stack.sandbox().folder("reconciler").resolve("state");
            assertThat(state).isDirectoryRecursivelyContaining("glob:**/CURRENT");
            Stack.empty(state);
            processes.start("reconciler");
            return "it started without its RocksDB stores";
        });
    }

    /** The agent writes each file under a draft's name first. Those lead to a device that is always full. */
    Fault full(int node, int writes) {
        String agent = "agent-" + node;
        return Fault.on(agent, () -> {
            List<Path> drafts = Stream.of("offsets", "segments", "generations", "schema")
                    .map(name -> Stack.sandbox().folder(agent).resolve("offsets/" + name + ".json.tmp"))
                    .toList();
            Log log = Log.fromNow(agent);
            try {
                // A real draft is soon renamed. One that a kill has left may stay, so only the first is waited for.
                Patience.get("a link at " + drafts.get(0), () -> Files.createSymbolicLink(drafts.get(0), FULL));
                for (Path draft : drafts) {
                    linkIfAbsent(draft);
                }
                log.await("No space left on device");
                workload.await(writes);
            } finally {
                for (Path draft : drafts) {
                    if (Files.isSymbolicLink(draft)) {
                        Files.delete(draft);
                    }
                }
            }
            return "it could not store its offsets, "
                    + log.lines("Going back.*No space left").size() + " times";
        });
    }

    private static void linkIfAbsent(Path draft) throws IOException {
        try {
            Files.createSymbolicLink(draft, FULL);
        } catch (FileAlreadyExistsException e) {
            // That file can still be written.
        }
    }

    /**
     * A crash while Cassandra rewrites an index leaves it empty. An agent remembers what it has read of one, so it is
     * killed, and every index is kept empty until the next agent has published.
     */
    Fault emptyIndexes(int node) {
        String agent = "agent-" + node;
        return Fault.on(agent, () -> {
            processes.kill(agent);
            Patience.until("an index", () -> emptyIndexesOf(node) > 0);
            CompletableFuture<Void> start =
                    CompletableFuture.runAsync(() -> processes.start(agent), task -> new Thread(task).start());
            Patience.until(agent + " to publish with empty indexes", () -> {
                emptyIndexesOf(node);
                return start.isCompletedExceptionally()
                        || (start.isDone() && Scraped.of(agent).sum("tailrace_agent_changes_total") > 0);
            });
            start.join();
            return "it started and published with every index empty";
        });
    }

    private static int emptyIndexesOf(int node) throws IOException {
        List<Path> indexes = cdcRaw(node, "_cdc.idx");
        for (Path index : indexes) {
            try {
                Files.write(index, new byte[0], StandardOpenOption.TRUNCATE_EXISTING);
            } catch (NoSuchFileException e) {
                // The agent has finished its segment.
            }
        }
        return indexes.size();
    }

    /** Oldest first. */
    static List<Path> cdcRaw(int node, String ending) throws IOException {
        try (Stream<Path> files =
                Files.list(Stack.sandbox().folder("cassandra-" + node).resolve("cdc_raw"))) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        }
    }
}
