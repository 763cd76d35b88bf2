package io.tailrace.server.services;

import io.tailrace.server.setup.ServerFolder;
import io.tailrace.server.setup.ServerSetup;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Folders;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One process of a server. All its files are in a folder of its name. */
public abstract class Service {
    private static final long MAX_LOG_BYTES = 64 << 20;

    final String name;
    final ServerSetup setup;
    final Path folder;
    final ChildProcess process;

    Service(String name, ServerSetup setup) throws IOException {
        this.name = name;
        this.setup = setup;
        this.folder = setup.folder().privateFolder(name);
        this.process = processOf(setup.folder(), name);
    }

    static ChildProcess processOf(ServerFolder server, String name) throws IOException {
        return new ChildProcess(
                server.dir().resolve(name), server.privateFolder("logs").resolve(name + ".log"));
    }

    /** Comes before each start, and again later if Kafka is down or refuses. */
    void ensureTopics() {}

    /** Writes the settings, initialises the data if there is none, and returns the command, which names a path in the folder. */
    abstract ProcessBuilder prepare() throws IOException, InterruptedException;

    /** What its log says once it is ready. */
    abstract String readyLine();

    abstract List<InetSocketAddress> listensOn();

    /** Comes every second while it is ready. */
    void tend() throws IOException {
        Path log = process.log();
        if (Files.exists(log) && Files.size(log) > MAX_LOG_BYTES) {
            // The process appends, so it goes on at the new end.
            Files.copy(log, log.resolveSibling(name + ".log.1"), StandardCopyOption.REPLACE_EXISTING);
            Files.write(log, new byte[0]);
        }
    }

    final String write(String file, Map<String, String> settings) throws IOException {
        return TextFiles.replacePrivately(folder.resolve(file), TextFiles.propertiesText(settings))
                .toString();
    }

    /** Native libraries are unpacked in the temporary folder, and a killed JVM leaves them there. */
    final Path emptyTemporaryFolder() throws IOException {
        Folders.delete(folder.resolve("tmp"));
        return Files.createDirectories(folder.resolve("tmp"));
    }

    /** The heap, and then what the user has in TAILRACE_NAME_OPTS. */
    final List<String> jvmOptions(String heap) {
        String own = System.getenv().getOrDefault("TAILRACE_" + name.toUpperCase(Locale.ROOT) + "_OPTS", "");
        return List.of(("-Xmx" + heap + " " + own).strip().split("\\s+", -1));
    }

    /** One of Tailrace's own commands, run by the distribution's launcher. */
    final ProcessBuilder tailrace(String heap, String... arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(installed("bin/tailrace").toString());
        command.command().addAll(List.of(arguments));
        // Relative, because the launcher splits these options at spaces.
        command.environment()
                .put(
                        "TAILRACE_JAVA_OPTS",
                        "-Djava.io.tmpdir=" + emptyTemporaryFolder().getFileName() + " "
                                + String.join(" ", jvmOptions(heap)));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return command;
    }

    final ProcessBuilder java(String heap, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-Djava.io.tmpdir=" + emptyTemporaryFolder(),
                "-XX:+ExitOnOutOfMemoryError",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss,SSS",
                "-Dorg.slf4j.simpleLogger.showShortLogName=true"));
        command.addAll(jvmOptions(heap));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** A part of the distribution, whose launcher sets the property. */
    static Path installed(String part) {
        Path path = Path.of(System.getProperty("tailrace.home", ""))
                .resolve(part)
                .toAbsolutePath()
                .normalize();
        if (!Files.exists(path)) {
            throw new SetupException(path + " is missing. Unpack the whole distribution, with its servers folder.");
        }
        return path;
    }
}
