package io.tailrace.apply.connectors;

import static java.util.stream.Collectors.toSet;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A folder with one secret in each file, which the workers' directory provider reads. A file's name is random, so it tells nothing
 * of the secret, and a changed secret is a changed setting, which restarts its sink.
 */
public record SecretFolder(Path folder) {
    private static final String NAME = "[0-9a-f-]{36}";

    public static Optional<SecretFolder> of(PipelineSettings settings) {
        return settings.has(ConnectClient.SECRETS_DIR)
                ? Optional.of(new SecretFolder(settings.path(ConnectClient.SECRETS_DIR)))
                : Optional.empty();
    }

    /** Waits for any other command that works on the folder, which would delete the secrets that this one has yet to use. */
    public FileChannel lock() {
        try {
            FileChannel channel =
                    FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            channel.lock();
            return channel;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** Returns the reference to it. */
    String store(String secret) {
        try {
            for (Path file : files()) {
                if (Files.readString(file).equals(secret)) {
                    return referenceTo(file);
                }
            }
            Path file = Files.createFile(
                    folder.resolve(UUID.randomUUID().toString()),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            return referenceTo(Files.writeString(file, secret, StandardOpenOption.SYNC, StandardOpenOption.WRITE));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    public boolean isReferredToBy(String value) {
        return value.startsWith("${directory:" + folder + ":");
    }

    /** The settings with the references to this folder filled in, and no others. */
    public Map<String, String> fill(Map<String, String> config) {
        try {
            Map<String, String> secrets = new HashMap<>();
            for (Path file : files()) {
                secrets.put(referenceTo(file), Files.readString(file));
            }
            Map<String, String> filled = new HashMap<>(config);
            filled.replaceAll((name, value) -> secrets.getOrDefault(value, value));
            return filled;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** Deletes the secrets that none of the connectors refers to. */
    public void keepOnlyThoseOf(List<ConnectorInfo> connectors) {
        Set<String> used = connectors.stream()
                .flatMap(connector -> connector.config().values().stream())
                .collect(toSet());
        try {
            for (Path file : files()) {
                if (!used.contains(referenceTo(file))) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.filter(file -> file.getFileName().toString().matches(NAME))
                    .sorted()
                    .toList();
        }
    }

    private String referenceTo(Path file) {
        return "${directory:" + folder + ":" + file.getFileName() + "}";
    }

    private SetupException unusable(IOException e) {
        return new SetupException(
                "Cannot use the secrets in " + folder + " (" + e.getClass().getSimpleName()
                        + "). Run this on the worker's machine, as the worker's user.",
                e);
    }
}
