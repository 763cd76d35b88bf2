package io.tailrace.sandbox;

import io.tailrace.sandbox.Layout.Port;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** How to configure, launch and probe one process. All its files are in a folder of its name. */
abstract class Server {
    final Part part;
    final String name;
    final Layout layout;
    final Endpoints endpoints;
    final Path folder;
    final ChildProcess process;

    Server(Part part, String name, Layout layout) {
        this.part = part;
        this.name = name;
        this.layout = layout;
        this.endpoints = new Endpoints(layout, Set.of(Part.values()));
        this.folder = layout.dir().resolve(name);
        this.process = new ChildProcess(folder, layout.dir().resolve("logs").resolve(name + ".log"));
    }

    /** The chosen servers, each after those that it needs. */
    static List<Server> all(Layout layout, SandboxOptions options) {
        List<Server> servers = new ArrayList<>();
        for (int node = 1; node <= layout.nodes(); node++) {
            servers.add(new CassandraNode(layout, node, options));
        }
        servers.addAll(List.of(
                new KafkaBroker(layout, options.kafkaSettings), new Registry(layout), new Postgres(layout, options)));
        servers.add(SearchNode.elasticsearch(layout, options));
        servers.add(SearchNode.openSearch(layout, options));
        servers.add(new Redis(layout, options.redisSettings));
        for (int node = 1; node <= layout.nodes(); node++) {
            servers.add(Service.agent(layout, node, options));
        }
        servers.add(Service.reconciler(layout, options.pipelineSettings));
        servers.add(new ConnectWorker(layout, options));
        return servers.stream()
                .filter(server -> options.parts.contains(server.part))
                .toList();
    }

    /**
     * Writes the settings, initialises the data if there is none, and returns the command. The command must name a path
     * inside {@link #folder} early on: that is how {@link ChildProcess} knows it again.
     */
    abstract ProcessBuilder prepare() throws IOException, InterruptedException;

    /** Asked again and again until it is true. An IOException means "not yet". */
    abstract boolean isReady() throws IOException;

    abstract List<InetSocketAddress> listensOn();

    /** What the line of progress says after the name. */
    abstract String description();

    /** Asks the process to finish its work and exit. */
    void askToStop(ProcessHandle handle) throws IOException {
        handle.destroy();
    }

    final List<InetSocketAddress> loopback(Port... ports) {
        return Stream.of(ports).map(port -> Ports.loopback(layout.port(port))).toList();
    }
}
