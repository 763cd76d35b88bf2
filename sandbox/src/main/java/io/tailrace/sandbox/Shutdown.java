package io.tailrace.sandbox;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.process.SandboxException;
import io.tailrace.sandbox.servers.Server;
import io.tailrace.support.process.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Ends servers, and returns when they are gone. */
final class Shutdown {
    private static final Duration GRACE = Duration.ofSeconds(30);

    private Shutdown() {}

    /** Clients go first, so that they can still commit their work. */
    static void gracefully(List<Server> servers) {
        stop(servers.stream().filter(server -> !server.part.needs().isEmpty()).toList());
        stop(servers.stream().filter(server -> server.part.needs().isEmpty()).toList());
    }

    /** Postgres is still asked: it is quick, and a killed one leaves its shared memory behind. */
    static void abruptly(List<Server> servers) {
        kill(servers.stream().filter(server -> server.part != Part.POSTGRES).toList());
        stop(servers.stream().filter(server -> server.part == Part.POSTGRES).toList());
    }

    static void kill(List<Server> servers) {
        for (Server server : servers) {
            server.process.find().ifPresent(handle -> {
                List<ProcessHandle> children = handle.descendants().toList();
                handle.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            });
        }
        if (!awaitExit(servers)) {
            throw new SandboxException("Could not stop " + String.join(", ", running(servers))
                    + ". Try again as the user who started the sandbox.");
        }
    }

    private static void stop(List<Server> servers) {
        for (Server server : servers) {
            server.process.find().ifPresent(handle -> {
                try {
                    server.askToStop(handle);
                } catch (IOException e) {
                    handle.destroy();
                }
            });
        }
        if (!awaitExit(servers)) {
            kill(servers);
        }
    }

    private static boolean awaitExit(List<Server> servers) {
        return Waiting.until(() -> running(servers).isEmpty(), GRACE);
    }

    static List<String> running(List<Server> servers) {
        return servers.stream()
                .filter(server -> server.process.find().isPresent())
                .map(server -> server.name)
                .toList();
    }
}
