package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Unprivileged;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Folders;
import io.tailrace.support.process.TextFiles;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.tukaani.xz.XZInputStream;

/** A Postgres server that trusts every local connection, unless it is given another pg_hba.conf. */
public final class PostgresServer extends Server {
    private final Path programs = folder.resolve("programs");
    private final Path data = folder.resolve("data");
    private final ServerOptions options;

    public PostgresServer(SandboxLayout layout, ServerOptions options) {
        super(Part.POSTGRES, layout, Port.POSTGRES);
        this.options = options;
    }

    @Override
    public ProcessBuilder prepare() throws IOException, InterruptedException {
        // Both folders get their names only when complete, so an interrupted first start can be repeated.
        if (!Files.exists(programs)) {
            Path draft = folder.resolve("programs.tmp");
            Folders.delete(draft);
            unpack(Installation.serverFile("postgres", "*.txz"), draft);
            Files.move(draft, programs);
        }
        List<String> user = Unprivileged.prefix(folder);
        if (!Files.exists(data)) {
            Path draft = folder.resolve("data.tmp");
            Folders.delete(draft);
            String[] arguments = {
                "-D",
                draft.toString(),
                "-U",
                Endpoints.POSTGRES_USER,
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync"
            };
            process.runToEnd("initdb", command(user, "initdb", arguments));
            Files.move(draft, data);
        }
        String port = String.valueOf(layout.port(Port.POSTGRES));
        for (Map.Entry<String, String> given : options.files(part).entrySet()) {
            Path file = TextFiles.replace(data.resolve(given.getKey()), given.getValue());
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            Files.setOwner(file, Files.getOwner(data));
        }
        ProcessBuilder server =
                command(user, "postgres", "-D", data.toString(), "-h", SandboxLayout.HOST, "-p", port, "-k", "");
        options.settings(part).forEach((name, value) -> server.command().addAll(List.of("-c", name + "=" + value)));
        return server;
    }

    private ProcessBuilder command(List<String> user, String program, String... arguments) {
        List<String> command = new ArrayList<>(user);
        command.add(programs.resolve("bin").resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(variable -> variable.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    private static void unpack(Path archive, Path target) throws IOException {
        try (TarArchiveInputStream tar =
                new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(Files.newInputStream(archive))))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path path = entry.resolveIn(target);
                Files.createDirectories(entry.isDirectory() ? path : path.resolveSibling(""));
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
                } else if (!entry.isDirectory()) {
                    Files.copy(tar, path);
                    path.toFile().setExecutable((entry.getMode() & 0100) != 0, false);
                }
            }
        }
    }

    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged("ready to accept connections");
    }

    /** After SIGTERM, the only polite signal that Java sends, Postgres would wait for its clients to leave. */
    @Override
    public void askToStop(ProcessHandle handle) throws IOException {
        ChildProcess.quietly("sh", "-c", "kill -INT " + handle.pid());
    }

    @Override
    Optional<String> sinkUrl() {
        return Optional.of(endpoints.postgres());
    }
}
