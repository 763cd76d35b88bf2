package io.tailrace.cli.server;

import io.tailrace.reconciler.Reconciler;
import io.tailrace.server.PipelineServer;
import io.tailrace.server.setup.ExtraSettings;
import io.tailrace.server.setup.Listening;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "server",
        header = "Run everything between the agents and the sinks' targets.",
        description =
                "Runs the reconciler and the web console, and Kafka, a schema registry and a Connect worker unless the pipeline file names them."
                        + " Applies the file, and restarts what dies. Writes DIR/agent.properties for the agents, and DIR/tailrace.properties"
                        + " for the commands. Runs until Ctrl-C or SIGTERM.%nSee docs/getting-started/server.md.",
        sortOptions = false)
public final class ServerCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PIPELINE", description = "The pipeline file (YAML).")
    Path pipeline = Path.of("");

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            required = true,
            description = "Directory for the server's data, settings and logs.")
    Path dir = Path.of("");

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description =
                    "Address of Kafka and the registry (default: ${DEFAULT-VALUE}). On any other, they need TLS and a login.")
    String listen = Listening.LOOPBACK;

    @Option(
            names = "--advertise",
            paramLabel = "HOST",
            description = "Name by which agents and this machine reach that address (default: the address).")
    @Nullable
    String advertise;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            description = "Kafka's port (default: ${DEFAULT-VALUE}). Its controller takes the next, on loopback.")
    int kafkaPort = 9092;

    @Option(
            names = "--registry-port",
            paramLabel = "PORT",
            description = "The registry's port (default: ${DEFAULT-VALUE}).")
    int registryPort = 8081;

    @Option(
            names = "--connect-port",
            paramLabel = "PORT",
            description = "Connect's port, on loopback (default: ${DEFAULT-VALUE}).")
    int connectPort = 8083;

    @Option(
            names = "--console-port",
            paramLabel = "PORT",
            description = "The web console's port, on loopback (default: ${DEFAULT-VALUE}).")
    int consolePort = 8084;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Further shared and reconciler settings, such as the login of your own Kafka.")
    @Nullable
    Path config;

    @Override
    public Integer call() throws InterruptedException {
        PipelineServer.run(
                dir,
                pipeline,
                Listening.of(listen, advertise, kafkaPort, registryPort, connectPort, consolePort),
                config == null ? Map.of() : ExtraSettings.read(config, Reconciler.settingNames()));
        return 0;
    }
}
