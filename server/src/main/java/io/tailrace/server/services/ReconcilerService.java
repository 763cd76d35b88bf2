package io.tailrace.server.services;

import io.tailrace.server.setup.ServerSetup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A reconciler, run by the distribution's launcher. */
public final class ReconcilerService extends Service {
    public ReconcilerService(ServerSetup setup) throws IOException {
        super("reconciler", setup);
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        Map<String, String> settings = new HashMap<>(setup.shared());
        settings.put("state.dir", folder.resolve("state").toString());
        settings.putAll(setup.reconciler());
        ProcessBuilder command = new ProcessBuilder(
                installed("bin/tailrace").toString(),
                "reconciler",
                "--config",
                write("reconciler.properties", settings));
        // Relative, because the launcher splits these options at spaces.
        command.environment()
                .put(
                        "TAILRACE_JAVA_OPTS",
                        "-Djava.io.tmpdir=" + emptyTemporaryFolder().getFileName() + " "
                                + String.join(" ", jvmOptions("512m")));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return command;
    }

    @Override
    String readyLine() {
        return "Reconciler is running";
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return List.of();
    }
}
