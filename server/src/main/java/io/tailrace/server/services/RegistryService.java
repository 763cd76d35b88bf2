package io.tailrace.server.services;

import io.tailrace.server.setup.Credentials;
import io.tailrace.server.setup.Listening;
import io.tailrace.server.setup.ServerSetup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Apicurio Registry, with its schemas in a file. */
public final class RegistryService extends Service {
    private @Nullable FileTime synced;

    public RegistryService(ServerSetup setup) throws IOException {
        super("registry", setup);
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        // Quarkus reads this file, so no password is on the command line.
        Files.createDirectories(folder.resolve("config"));
        write("config/application.properties", settings());
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(installed("servers/registry"), "*-runner.jar")) {
            return java("512m", "-jar", jars.iterator().next().toString());
        }
    }

    private Map<String, String> settings() {
        Listening at = setup.listening();
        Map<String, String> settings = new HashMap<>();
        settings.put("quarkus.http.host", at.address());

        settings.put("quarkus.oidc.tenant-enabled", "false");
        settings.put("quarkus.http.access-log.enabled", "false");
        settings.put("quarkus.log.category.\"io.quarkus\".level", "INFO");
        settings.put("apicurio.datasource.url", "jdbc:h2:file:./data/registry;WRITE_DELAY=0");
        settings.put("apicurio.rules.global.compatibility", "BACKWARD");
        Credentials credentials = setup.credentials();
        settings.put(
                credentials == null ? "quarkus.http.port" : "quarkus.http.ssl-port",
                Integer.toString(at.registryPort()));
        if (credentials != null) {
            settings.put("quarkus.http.insecure-requests", "disabled");
            settings.put(
                    "quarkus.http.ssl.certificate.key-store-file",
                    credentials.keyStore().toString());
            settings.put("quarkus.http.ssl.certificate.key-store-password", credentials.storePassword());
            settings.put("quarkus.http.auth.basic", "true");
            settings.put("quarkus.security.users.embedded.enabled", "true");
            settings.put("quarkus.security.users.embedded.plain-text", "true");
            settings.put("quarkus.security.users.embedded.users." + Credentials.USER, credentials.password());
            settings.put("quarkus.security.users.embedded.roles." + Credentials.USER, "sr-admin");
            settings.put("quarkus.http.auth.permission.all.paths", "/*");
            settings.put("quarkus.http.auth.permission.all.policy", "authenticated");
        }
        return settings;
    }

    /** H2 writes at each commit but does not sync, and no event can be read without its schema. */
    @Override
    void tend() throws IOException {
        super.tend();
        Path database = folder.resolve("data/registry.mv.db");
        FileTime written = Files.getLastModifiedTime(database);
        if (!written.equals(synced)) {
            try (FileChannel file = FileChannel.open(database, StandardOpenOption.READ)) {
                file.force(true);
            }
            synced = written;
        }
    }

    @Override
    String readyLine() {
        return "Listening on:";
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return List.of(new InetSocketAddress(
                setup.listening().address(), setup.listening().registryPort()));
    }
}
