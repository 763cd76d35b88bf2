package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A Connect worker with the settings of the first, and so in its group, on any free port. */
public final class SecondWorker extends Server {
    private final ServerOptions options;

    public SecondWorker(SandboxLayout layout, ServerOptions options) {
        super(Part.CONNECT, Part.CONNECT.processName(2), layout);
        this.options = options;
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        Path first = folder.resolveSibling(part.processName()).resolve("worker.properties");
        // Of two lines with one name, the last counts.
        Path file = TextFiles.replace(
                folder.resolve(first.getFileName()),
                Files.readString(first) + "\n"
                        + TextFiles.propertiesText(Map.of(
                                "listeners",
                                "http://" + SandboxLayout.HOST + ":0",
                                "plugin.path",
                                ConnectServer.pluginPath(options, name))));
        return KafkaBroker.jvm(
                folder,
                options.connectHeapMegabytes,
                "org.apache.kafka.connect.cli.ConnectDistributed",
                file.toString());
    }

    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged("Finished starting connectors and tasks");
    }

    @Override
    public String description() {
        return "shares the sinks' tasks";
    }
}
