package io.tailrace.server.services;

import io.tailrace.server.setup.ServerSetup;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** The web console, on loopback. Its token stays in its folder, and so out of every log. */
public final class ConsoleService extends Service {
    public static final String TOKEN_FILE = "token";

    public ConsoleService(ServerSetup setup) throws IOException {
        super("console", setup);
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        return tailrace(
                "512m",
                "console",
                "--token-file",
                folder.resolve(TOKEN_FILE).toString(),
                "--config",
                setup.commandFile().toString(),
                "--port",
                Integer.toString(setup.listening().consolePort()));
    }

    @Override
    String readyLine() {
        return "Console is running";
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return List.of(Ports.loopback(setup.listening().consolePort()));
    }
}
