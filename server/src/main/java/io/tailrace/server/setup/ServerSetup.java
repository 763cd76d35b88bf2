package io.tailrace.server.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one start of a server runs itself, and how its clients reach everything.
 *
 * @param credentials null on loopback
 * @param shared the settings of the agents, the reconciler and the commands alike
 * @param reconciler the further ones of the reconciler
 */
public record ServerSetup(
        ServerFolder folder,
        Listening listening,
        @Nullable Credentials credentials,
        boolean runsKafka,
        boolean runsRegistry,
        boolean runsConnect,
        Map<String, String> shared,
        Map<String, String> reconciler) {
    public static final String AGENT_FILE = "agent.properties";
    public static final String COMMAND_FILE = "tailrace.properties";

    private static final String OWN = "own";
    private static final String NAMED = "named";
    private static final String KAFKA = "kafka.";

    /**
     * Checks the addresses and settings, and writes the files of the agents and the commands.
     *
     * @param given the settings of {@code --config}, filled in. The pipeline file's addresses count where these have none
     */
    public static ServerSetup prepare(
            ServerFolder folder, Listening listening, PipelineFile file, Map<String, String> given)
            throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(file.filledAddresses());
        all.putAll(given);
        all.putIfAbsent(PipelineSettings.TOPIC_PREFIX, Deployment.DEFAULT_PREFIX);

        boolean runsKafka = all.putIfAbsent(PipelineSettings.BOOTSTRAP_SERVERS, listening.kafka()) == null;
        boolean runsRegistry = all.putIfAbsent(RegistrySettings.URL, listening.registry()) == null;
        boolean runsConnect = all.putIfAbsent(ConnectClient.URL, listening.connect()) == null;
        String registry = runsRegistry ? OWN : NAMED;
        // Events name their schemas by the registry's ids, which mean other schemas in another registry.
        if (!folder.recall(registryKey(runsKafka, all)).orElse(registry).equals(registry)) {
            throw new SetupException("The events in this Kafka have their schemas in "
                    + (runsRegistry ? "a registry of yours" : "the server's own registry")
                    + ", and cannot be read with another. Change the registry only together with Kafka.");
        }
        if (!runsConnect && (runsKafka || runsRegistry)) {
            throw new SetupException(
                    "A Connect of your own needs a Kafka and a registry of your own. Name all three in " + file.path()
                            + ", or remove connect.");
        }
        Credentials credentials = listening.isSecured() && (runsKafka || runsRegistry)
                ? Credentials.of(folder, listening.advertised())
                : null;
        if (credentials != null && runsKafka) {
            all.put(KAFKA + "security.protocol", "SASL_SSL");
            all.put(KAFKA + "sasl.mechanism", "PLAIN");
            all.put(KAFKA + "sasl.jaas.config", credentials.jaas(""));
            all.putAll(credentials.trust(KAFKA));
        }
        if (credentials != null && runsRegistry) {
            all.put(RegistrySettings.BASIC_USER_INFO, Credentials.USER + ":" + credentials.password());
            all.putAll(credentials.trust("schema.registry."));
        }
        if (runsConnect) {
            all.put(
                    ConnectClient.SECRETS_DIR,
                    folder.privateFolder("connect/secrets").toString());
        }
        Map<String, String> commands = take(all, name -> name.startsWith("connect.") || name.startsWith("cassandra."));
        Set<String> sharedNames = PipelineSettings.definition().names();
        Map<String, String> reconciler = take(
                all, name -> name.startsWith("metrics.") || !(name.startsWith(KAFKA) || sharedNames.contains(name)));
        commands.putAll(all);
        folder.writeSettings(COMMAND_FILE, commands, own -> own);
        boolean isLocal = (runsKafka || runsRegistry) && !listening.isSecured();
        String local = agentFolderLine(folder.dir().resolve("agent").toString());
        String remote = agentFolderLine("/var/lib/tailrace/agent");
        // The folder is the user's to change. One that an agent on this machine has begun to use stays too.
        boolean isUnused = !isLocal && !Files.exists(folder.dir().resolve("agent"));
        folder.writeSettings(
                AGENT_FILE,
                all,
                own -> own.isEmpty() ? "\n" + (isLocal ? local : remote) : isUnused ? own.replace(local, remote) : own);
        return new ServerSetup(folder, listening, credentials, runsKafka, runsRegistry, runsConnect, all, reconciler);
    }

    private static String agentFolderLine(String path) throws IOException {
        return TextFiles.propertiesText(Map.of("offset.backing.store.dir", path));
    }

    private static String registryKey(boolean runsKafka, Map<String, String> settings) {
        String brokers = String.valueOf(settings.get(PipelineSettings.BOOTSTRAP_SERVERS));
        return "registry.of." + (runsKafka ? OWN : UUID.nameUUIDFromBytes(brokers.getBytes(UTF_8)));
    }

    /** Comes once the pipeline runs, from when this Kafka may have events. */
    public void tieRegistryToKafka() throws IOException {
        folder.remember(registryKey(runsKafka, shared), runsRegistry ? OWN : NAMED);
    }

    private static Map<String, String> take(Map<String, String> from, Predicate<String> which) {
        Map<String, String> taken = new HashMap<>(from);
        taken.keySet().removeIf(which.negate());
        from.keySet().removeIf(which);
        return taken;
    }

    public Path commandFile() {
        return folder.dir().resolve(COMMAND_FILE);
    }

    public PipelineSettings commandSettings() {
        return PipelineSettings.load(commandFile(), PipelineSettings.definition());
    }

    @Override
    public String toString() {
        return "the server in " + folder.dir();
    }
}
