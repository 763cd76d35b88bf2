package io.tailrace.server.setup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.process.TextFiles;
import io.tailrace.support.settings.PropertiesFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** A server's folder, which one server has at a time, and what it remembers there between starts. */
public final class ServerFolder implements AutoCloseable {
    private static final String STATE_FILE = "server.properties";
    private static final String FORMAT = "1";
    private static final List<String> OWN_NAMES = List.of(
            "kafka", "registry", "connect", "reconciler", "console", "tls", "agent.properties", "tailrace.properties");

    private final Path dir;
    private final FileChannel lock;
    private final Map<String, String> state = new HashMap<>();

    private ServerFolder(Path dir, FileChannel lock) {
        this.dir = dir;
        this.lock = lock;
    }

    public static ServerFolder open(Path given) throws IOException {
        // Connect's references and lists of paths have no way to escape these.
        if (given.toAbsolutePath().toString().matches("(?s).*[:,;{}\\\\].*")) {
            throw new SetupException("The path of --dir may have none of : , ; { } and \\. Give another folder.");
        }
        Path dir = Files.createDirectories(given).toRealPath();
        ServerFolder folder = new ServerFolder(
                dir, FileChannel.open(dir.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        try {
            if (folder.lock.tryLock() == null) {
                throw new SetupException(
                        "Another server runs in " + dir + ". To change its sinks, run tailrace apply --config "
                                + dir.resolve("tailrace.properties") + ".");
            }
            folder.load();
            return folder;
        } catch (IOException | RuntimeException e) {
            folder.close();
            throw e;
        }
    }

    private void load() throws IOException {
        Path file = dir.resolve(STATE_FILE);
        if (Files.exists(file)) {
            PropertiesFile.read(file).forEach(line -> state.put(line.name(), line.value()));
            if (!FORMAT.equals(state.get("format"))) {
                throw new SetupException(file
                        + " is not a server's, or is of a later release. Upgrade Tailrace, or give another folder.");
            }
            return;
        }
        for (String name : OWN_NAMES) {
            if (Files.exists(dir.resolve(name))) {
                throw new SetupException(
                        dir + " holds " + name + ", which a server would overwrite. Give an empty folder.");
            }
        }
        remember("format", FORMAT);
    }

    public Path dir() {
        return dir;
    }

    /** A folder inside that only this user may open. It is made if it is missing. */
    public Path privateFolder(String name) throws IOException {
        return Files.createDirectories(
                dir.resolve(name), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    Optional<String> recall(String name) {
        return Optional.ofNullable(state.get(name));
    }

    void remember(String name, String value) throws IOException {
        if (!value.equals(state.put(name, value))) {
            TextFiles.replacePrivately(dir.resolve(STATE_FILE), TextFiles.propertiesText(state));
        }
    }

    /** The same at every start. */
    public String random(String name) throws IOException {
        if (!state.containsKey(name)) {
            byte[] bytes = new byte[16];
            new SecureRandom().nextBytes(bytes);
            // Kafka takes this form for a cluster's id, unless it starts with a dash.
            bytes[0] &= 0x7f;
            remember(name, Base64.getUrlEncoder().withoutPadding().encodeToString(bytes));
        }
        return requireNonNull(state.get(name));
    }

    /** Writes a settings file, and keeps the lines that a user has added to it, as the function leaves them. */
    void writeSettings(String name, Map<String, String> settings, UnaryOperator<String> ownLines) throws IOException {
        Path file = dir.resolve(name);
        String header = "# tailrace server writes these settings at each start. It keeps the lines that you add.";
        Set<String> written = new HashSet<>(settings.keySet());
        recall("written." + name).ifPresent(names -> written.addAll(List.of(names.split(",", -1))));
        String own = Files.exists(file)
                ? Files.readString(file)
                        .lines()
                        .filter(line -> !line.equals(header)
                                && !written.contains(line.strip().split("[\\s=:]", 2)[0]))
                        .map(line -> line + "\n")
                        .collect(joining())
                : "";
        TextFiles.replacePrivately(file, header + "\n" + TextFiles.propertiesText(settings) + ownLines.apply(own));
        remember("written." + name, String.join(",", new TreeSet<>(settings.keySet())));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
