package io.tailrace.sandbox.servers;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How to configure, launch and probe one process. All its files are in a folder of its name. */
public abstract class Server {
    private static final HttpCaller HTTP = new HttpCaller(null, Duration.ofSeconds(30), 1 << 20);

    public final Part part;
    public final String name;
    final SandboxLayout layout;
    final Endpoints endpoints;
    public final Path folder;
    public final ChildProcess process;
    private final List<InetSocketAddress> addresses;

    Server(Part part, SandboxLayout layout, Port... ports) {
        this(part, part.processName(), layout, ports);
    }

    Server(Part part, String name, SandboxLayout layout, Port... ports) {
        this.part = part;
        this.name = name;
        this.layout = layout;
        this.addresses = loopback(ports);
        this.endpoints = new Endpoints(layout, Set.of(Part.values()));
        this.folder = layout.dir().resolve(name);
        this.process = new ChildProcess(folder, layout.dir().resolve("logs").resolve(name + ".log"));
    }

    /**
     * Writes the settings, initialises the data if there is none, and returns the command. The command must name a path
     * inside {@link #folder} early on: that is how {@link ChildProcess} knows it again.
     */
    public abstract ProcessBuilder prepare() throws IOException, InterruptedException;

    /** Asked again and again until it is true. An IOException means "not yet". */
    public abstract boolean isReady() throws IOException;

    public List<InetSocketAddress> listensOn() {
        return addresses;
    }

    /** What the line of progress says after the name. */
    public String description() {
        return endpoints.address(part);
    }

    /** The {@code url} of the sink that writes to this server, whose type is the server's name. Empty if it is no sink's target. */
    Optional<String> sinkUrl() {
        return Optional.empty();
    }

    /** Asks the process to finish its work and exit. */
    public void askToStop(ProcessHandle handle) throws IOException {
        handle.destroy();
    }

    public static HttpCaller.Answer get(String url) throws IOException {
        return HTTP.get(url, null);
    }

    public static HttpCaller.Answer send(String method, String url, Object body) throws IOException {
        return HTTP.send(
                HttpCaller.request(method, url, null, HttpCaller.JSON, new ObjectMapper().writeValueAsBytes(body)));
    }

    final List<InetSocketAddress> loopback(Port... ports) {
        return Stream.of(ports).map(port -> Ports.loopback(layout.port(port))).toList();
    }
}
