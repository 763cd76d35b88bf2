package io.tailrace.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What to start. The default is all but OpenSearch, with one Cassandra node or as many as the folder already has. */
public final class SandboxOptions {
    public static final int MAX_NODES = 9;

    final Path dir;
    final Set<Part> parts = Part.defaults();
    final Map<String, String> cassandraSettings = new LinkedHashMap<>();
    final Map<String, String> cassandraProperties = new LinkedHashMap<>();
    final Map<String, String> pipelineSettings = new LinkedHashMap<>();
    final Map<String, String> agentSettings = new LinkedHashMap<>();
    final Map<String, String> elasticsearchSettings = new LinkedHashMap<>();
    final Map<String, String> elasticsearchFiles = new LinkedHashMap<>();
    final Map<String, String> openSearchSettings = new LinkedHashMap<>();
    final Map<String, String> redisSettings = new LinkedHashMap<>();
    final Map<String, String> kafkaSettings = new LinkedHashMap<>();
    final Map<String, String> connectSettings = new LinkedHashMap<>();
    final Map<String, String> postgresSettings = new LinkedHashMap<>();
    final Map<String, String> postgresFiles = new LinkedHashMap<>();
    final List<Path> pluginPaths = new ArrayList<>();
    Consumer<String> progress = line -> {};
    String cassandraServer = "cassandra";
    Path cassandraJava = Installation.javaHome();
    String connectServer = "kafka";
    boolean background;
    boolean temporary;

    @Nullable
    Integer nodes;

    SandboxOptions(Path dir) {
        this.dir = dir;
    }

    public SandboxOptions nodes(int count) {
        if (count < 1 || count > MAX_NODES) {
            throw new SandboxException("A sandbox has 1 to " + MAX_NODES + " nodes, not " + count + ".");
        }
        nodes = count;
        return this;
    }

    /** Starts these parts and what they need, and no others. */
    public SandboxOptions only(Part... wanted) {
        parts.clear();
        for (Part part : wanted) {
            parts.add(part);
            parts.addAll(part.needs());
        }
        return this;
    }

    /** Adds or replaces a top-level entry of every node's cassandra.yaml. The value is YAML. */
    public SandboxOptions cassandraSetting(String name, String yaml) {
        cassandraSettings.put(name, yaml);
        return this;
    }

    /** Takes back every {@link #cassandraSetting}. */
    public SandboxOptions withoutCassandraSettings() {
        cassandraSettings.clear();
        return this;
    }

    /** For tests: runs the nodes from this module of {@code sandbox/servers}, on this JDK. */
    public SandboxOptions cassandraServer(String module, Path javaHome) {
        cassandraServer = module;
        cassandraJava = javaHome;
        return this;
    }

    /** For tests: runs the Connect worker from this module of {@code sandbox/servers}. */
    public SandboxOptions connectServer(String module) {
        connectServer = module;
        return this;
    }

    /** Adds or replaces a system property of every node's JVM. */
    public SandboxOptions cassandraProperty(String name, String value) {
        cassandraProperties.put(name, value);
        return this;
    }

    /** Adds or replaces a setting that the agents and the reconciler share. */
    public SandboxOptions pipelineSetting(String name, String value) {
        pipelineSettings.put(name, value);
        return this;
    }

    /** Adds or replaces a setting of every agent. */
    public SandboxOptions agentSetting(String name, String value) {
        agentSettings.put(name, value);
        return this;
    }

    /** Adds or replaces a setting of the broker. Its own two listeners stay, beside any in {@code listeners}. */
    public SandboxOptions kafkaSetting(String name, String value) {
        kafkaSettings.put(name, value);
        return this;
    }

    /** Adds or replaces a setting of the Connect worker. */
    public SandboxOptions connectSetting(String name, String value) {
        connectSettings.put(name, value);
        return this;
    }

    /** Adds or replaces a parameter of the Postgres server. */
    public SandboxOptions postgresSetting(String name, String value) {
        postgresSettings.put(name, value);
        return this;
    }

    /** Adds or replaces a file in Postgres's data folder that only the server's user may read, as a key must be. */
    public SandboxOptions postgresFile(String name, String text) {
        postgresFiles.put(name, text);
        return this;
    }

    /** Adds or replaces an entry of elasticsearch.yml. The value is YAML. */
    public SandboxOptions elasticsearchSetting(String name, String yaml) {
        elasticsearchSettings.put(name, yaml);
        return this;
    }

    /** Adds or replaces a file beside elasticsearch.yml, the only place from which it reads users and certificates. */
    public SandboxOptions elasticsearchFile(String name, String text) {
        elasticsearchFiles.put(name, text);
        return this;
    }

    /** Adds or replaces an entry of opensearch.yml. The value is YAML. */
    public SandboxOptions openSearchSetting(String name, String yaml) {
        openSearchSettings.put(name, yaml);
        return this;
    }

    /**
     * Adds or replaces a line of redis.conf. The value is written as it is. With {@code tls-cert-file}, Redis's port
     * speaks TLS only.
     */
    public SandboxOptions redisSetting(String name, String value) {
        redisSettings.put(name, value);
        return this;
    }

    /** Adds to the Connect worker's plugin.path a folder that holds one folder for each plugin. */
    public SandboxOptions pluginPath(Path folder) {
        pluginPaths.add(folder.toAbsolutePath());
        return this;
    }

    /** Receives one line for each process as it becomes ready. */
    public SandboxOptions progress(Consumer<String> listener) {
        progress = listener;
        return this;
    }

    /** Lets the processes outlive this JVM, once all of them are ready. */
    public SandboxOptions inBackground() {
        background = true;
        return this;
    }

    /**
     * Starts what is not running and returns when everything is ready. If that fails, whatever this call started is
     * stopped again.
     */
    public Sandbox start() {
        return Sandbox.start(this);
    }
}
