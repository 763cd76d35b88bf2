package io.tailrace.cli.sandbox;

import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        header = "Run the whole pipeline on this machine.",
        description =
                "Runs Cassandra, Kafka, a schema registry, Kafka Connect, each sink's target and Tailrace as local"
                        + " processes on loopback.")
public final class SandboxCommand {
    private static final String DIR = "Directory for the sandbox's data, settings and logs.";

    @Command(
            header = "Start a sandbox in the background, or resume one.",
            description =
                    "Returns when everything is ready. Every table with cdc = true, existing or new, then flows to each"
                            + " sink. In a directory that was used before, it keeps the data and ports, and starts whatever is"
                            + " not running. The addresses are in DIR/endpoints.json.")
    void up(
            @Option(names = "--dir", paramLabel = "DIR", required = true, description = DIR) Path dir,
            @Option(
                            names = "--nodes",
                            paramLabel = "N",
                            description = "Number of Cassandra nodes (default: 1, or as many as DIR has).")
                    @Nullable
                    Integer nodes,
            @Option(
                            names = "--brokers",
                            paramLabel = "N",
                            description = "Number of Kafka brokers (default: 1, or as many as DIR has).")
                    @Nullable
                    Integer brokers) {
        SandboxOptions options =
                Sandbox.in(dir).with(Part.CONSOLE).inBackground().progress(System.out::println);
        if (nodes != null) {
            options.nodes(nodes);
        }
        if (brokers != null) {
            options.brokers(brokers);
        }
        Sandbox sandbox = options.start();
        Path home = sandbox.dir();
        System.out.printf("%nThe sandbox is ready. Every table with cdc = true flows to each sink.%n");
        System.out.println("  Console    " + sandbox.endpoints().console());
        System.out.println("  Addresses  " + home.resolve("endpoints.json"));
        System.out.println("  Logs       " + home.resolve("logs"));
        System.out.println("  To stop    tailrace sandbox down --dir " + dir);
    }

    @Command(header = "Stop a sandbox and keep its data.", description = "Returns when every process has exited.")
    void down(@Option(names = "--dir", paramLabel = "DIR", required = true, description = DIR) Path dir) {
        List<String> stopped = Sandbox.down(dir);
        System.out.println(stopped.isEmpty() ? "Nothing was running." : "Stopped " + String.join(", ", stopped) + ".");
    }
}
