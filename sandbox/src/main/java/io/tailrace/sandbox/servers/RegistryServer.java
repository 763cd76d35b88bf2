package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** Apicurio Registry, behaving as Confluent's does: schemas are durable and must be backward compatible. */
public final class RegistryServer extends Server {
    public RegistryServer(SandboxLayout layout) {
        super(Part.REGISTRY, Part.REGISTRY.processName(), layout);
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        Path runner = Installation.serverFile("registry", "*-runner.jar");
        return Jvm.command(
                folder,
                384,
                List.of(
                        "-Dquarkus.http.host=" + SandboxLayout.HOST,
                        "-Dquarkus.http.port=" + layout.port(Port.REGISTRY),
                        "-Dquarkus.otel.sdk.disabled=true",
                        "-Dapicurio.datasource.url=jdbc:h2:file:./data/registry;WRITE_DELAY=0",
                        "-Dapicurio.rules.global.compatibility=BACKWARD",
                        "-jar",
                        runner.toString()));
    }

    @Override
    public boolean isReady() throws IOException {
        return get(endpoints.registry() + "/subjects").isOk();
    }

    @Override
    public List<InetSocketAddress> listensOn() {
        return loopback(Port.REGISTRY);
    }

    @Override
    public String description() {
        return endpoints.registry();
    }
}
