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
        return tailrace("512m", "reconciler", "--config", write("reconciler.properties", settings));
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
