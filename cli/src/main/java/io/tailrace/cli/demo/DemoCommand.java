package io.tailrace.cli.demo;

import io.tailrace.oracle.script.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        header = "Watch CQL writes reach Kafka and every sink.",
        description =
                "Starts a sandbox in a temporary directory and runs a CQL file. For each statement it shows the row"
                        + " events in Kafka and the rows in each sink. Then it compares the sinks with Cassandra, and stops.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:Every sink equals Cassandra.",
            "1:A sink differs.",
            "2:The file has an error, or a server failed."
        })
public final class DemoCommand implements Callable<Integer> {
    @Option(
            names = "--cql",
            paramLabel = "FILE",
            description = "CQL file to run instead of the built-in tour. Create tables WITH cdc = true.")
    @Nullable
    Path file;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a sink to catch up (default: ${DEFAULT-VALUE}).")
    int timeout = 60;

    @Override
    public Integer call() {
        Script script = file == null ? Demo.tour() : Script.read(file);
        return Demo.play(script, Duration.ofSeconds(timeout), System.out) ? 0 : 1;
    }
}
