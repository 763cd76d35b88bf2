package io.tailrace.agent.config;

import static java.util.stream.Collectors.joining;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Looks for {@code cassandra.yaml} where Cassandra's own scripts do, and where its packages and images put it. */
final class CassandraYamlFinder {
    private static final String NAME = "cassandra.yaml";
    private static final List<String> FOLDERS = List.of(
            "etc/cassandra",
            "etc/cassandra/conf",
            "opt/cassandra/conf",
            "usr/local/cassandra/conf",
            "opt/bitnami/cassandra/conf");

    private CassandraYamlFinder() {}

    /** The environment counts first. It does not guess between two files, since another node's would be read in silence. */
    static Path find(Map<String, String> environment, Path root) {
        String conf = environment.getOrDefault("CASSANDRA_CONF", "");
        String home = environment.getOrDefault("CASSANDRA_HOME", "");
        if (!conf.isEmpty()) {
            return Path.of(conf, NAME);
        }
        if (!home.isEmpty() && Files.exists(Path.of(home, "conf", NAME))) {
            return Path.of(home, "conf", NAME);
        }
        List<Path> folders = FOLDERS.stream().map(root::resolve).toList();
        Map<Path, Path> found = new LinkedHashMap<>();
        folders.stream()
                .map(folder -> folder.resolve(NAME))
                .filter(Files::exists)
                .forEach(file -> found.putIfAbsent(realPath(file), file));
        if (found.size() != 1) {
            throw new SetupException(AgentSettings.CASSANDRA_CONFIG + " is not set, and "
                    + (found.isEmpty()
                            ? "there is no " + NAME + " in $CASSANDRA_HOME/conf, " + listed(folders)
                            : "there are several files: " + listed(found.values()))
                    + ". Give the path of the node's cassandra.yaml.");
        }
        return found.values().iterator().next();
    }

    private static String listed(Collection<Path> paths) {
        return paths.stream().map(Path::toString).collect(joining(", "));
    }

    private static Path realPath(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException e) {
            throw new SetupException("Cannot read " + file + " (" + e.getMessage() + "). Check cassandra.config.", e);
        }
    }
}
