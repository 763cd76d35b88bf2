package io.tailrace.sandbox;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A Connect worker with the settings of the first, and so in its group, on any free port. */
final class SecondWorker extends Server {
    SecondWorker(Layout layout) {
        super(Part.CONNECT, Part.CONNECT.processName(2), layout);
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        Path first = folder.resolveSibling(part.processName()).resolve("worker.properties");
        // Of two lines with one name, the last counts.
        Path file = TextFiles.replace(
                folder.resolve(first.getFileName()),
                Files.readString(first) + "\nlisteners=http://" + Layout.HOST + ":0\n");
        return KafkaBroker.jvm(folder, 512, "org.apache.kafka.connect.cli.ConnectDistributed", file.toString());
    }

    @Override
    boolean isReady() throws IOException {
        return process.hasLogged("Finished starting connectors and tasks");
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return List.of();
    }

    @Override
    String description() {
        return "shares the sinks' tasks";
    }
}
