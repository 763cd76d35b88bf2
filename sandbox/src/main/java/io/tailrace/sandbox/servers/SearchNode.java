package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.sandbox.process.Unprivileged;
import io.tailrace.support.process.Folders;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One node of Elasticsearch or of OpenSearch, from a copy of its distribution that it may write to. */
public final class SearchNode extends Server {
    private static final String SECURITY = "xpack.security.enabled";

    private final Path home = folder.resolve("home");
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final ServerOptions options;
    private final String variablePrefix;

    public SearchNode(Part part, SandboxLayout layout, ServerOptions options, Port http, Port transport) {
        super(part, layout, http, transport);
        this.options = options;
        variablePrefix = part == Part.ELASTICSEARCH ? "ES" : "OPENSEARCH";
        settings.put("discovery.type", "single-node");
        settings.put("network.host", SandboxLayout.HOST);
        settings.put("http.port", String.valueOf(layout.port(http)));
        settings.put("transport.port", String.valueOf(layout.port(transport)));
        // Or a developer's nearly full disk would make every index read-only.
        settings.put("cluster.routing.allocation.disk.threshold_enabled", "false");
        if (part == Part.ELASTICSEARCH) {
            Stream.of(SECURITY, "telemetry.metrics.enabled", "telemetry.tracing.enabled")
                    .forEach(feature -> settings.put(feature, "false"));
        }
    }

    @Override
    public ProcessBuilder prepare() throws IOException, InterruptedException {
        if (!Files.exists(home)) {
            Folders.copy(Installation.serverFile(name, name + "-*"), home);
        }
        // Packaging keeps neither permissions nor empty folders.
        try (Stream<Path> scripts = Files.list(home.resolve("bin"))) {
            scripts.forEach(script -> script.toFile().setExecutable(true, false));
        }
        for (String needed : List.of("logs", "plugins", "tmp")) {
            Files.createDirectories(home.resolve(needed));
        }
        writeSettings(home.resolve("config"));

        List<String> command = new ArrayList<>(Unprivileged.prefix(folder));
        command.add(home.resolve("bin").resolve(name).toString());
        ProcessBuilder builder = new ProcessBuilder(command);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(variable -> variable.startsWith(variablePrefix + "_"));
        environment.put(variablePrefix + "_JAVA_HOME", Installation.javaHome().toString());
        // OpenSearch's script splits this path at spaces. It runs in its home, where a relative one will do.
        environment.put(
                variablePrefix + "_TMPDIR",
                part == Part.OPENSEARCH ? "tmp" : home.resolve("tmp").toString());
        environment.put("CLI_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:-UsePerfData");
        return builder;
    }

    private void writeSettings(Path config) throws IOException {
        settings.putAll(options.settings(part));
        TextFiles.writeLines(config.resolve(name + ".yml"), settings, ": ");
        List<String> flags = new ArrayList<>(Jvm.flags(512));
        flags.addAll(List.of(
                "-Xms512m",
                "-XX:-AlwaysPreTouch",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.net.preferIPv4Stack=true",
                "-Djava.io.tmpdir=${" + variablePrefix + "_TMPDIR}",
                "18-:-Djava.security.manager=allow"));
        Files.write(config.resolve("jvm.options"), flags);
        for (Map.Entry<String, String> file : options.files(part).entrySet()) {
            TextFiles.replace(config.resolve(file.getKey()), file.getValue());
        }
    }

    /** A secured node cannot be asked without its password, so its log must do. */
    @Override
    public boolean isReady() throws IOException {
        if ("true".equals(options.settings(part).get(SECURITY))) {
            return process.hasLogged("] started") && process.hasLogged("indices into cluster_state");
        }
        return get(endpoints.address(part) + "/_cluster/health?wait_for_status=yellow&timeout=1s")
                .isOk();
    }

    @Override
    Optional<String> sinkUrl() {
        return part == Part.OPENSEARCH ? Optional.empty() : Optional.of(endpoints.elasticsearch());
    }
}
