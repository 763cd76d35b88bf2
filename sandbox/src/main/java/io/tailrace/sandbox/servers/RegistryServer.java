package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Apicurio Registry, behaving as Confluent's does: schemas are durable and must be backward compatible. */
public final class RegistryServer extends Server {
    private final Map<String, String> overrides;

    public RegistryServer(SandboxLayout layout, Map<String, String> overrides) {
        super(Part.REGISTRY, layout, Port.REGISTRY);
        this.overrides = overrides;
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        Path runner = Installation.serverFile("registry", "*-runner.jar");
        List<String> arguments = new ArrayList<>(List.of(
                "-Dquarkus.http.host=" + SandboxLayout.HOST,
                "-Dquarkus.http.port=" + layout.port(Port.REGISTRY),
                "-Dquarkus.otel.sdk.disabled=true",
                "-Dapicurio.datasource.url=jdbc:h2:file:./data/registry;WRITE_DELAY=0",
                "-Dapicurio.rules.global.compatibility=BACKWARD"));
        overrides.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
        arguments.addAll(List.of("-jar", runner.toString()));
        return Jvm.command(folder, 384, arguments);
    }

    @Override
    public boolean isReady() throws IOException {
        return get(endpoints.registry() + "/subjects").isOk();
    }
}
