package io.tailrace.verifier.sinks;

import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.connectors.SecretFolder;
import io.tailrace.apply.connectors.SecretPolicy;
import io.tailrace.apply.connectors.WantedConnector;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.smt.Select;
import io.tailrace.support.errors.SetupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Finds the sinks, and tells which of them are meant to equal the source. */
public final class SinkFinder {
    private static final String UNWRAP = "io.tailrace.smt.Unwrap";

    /** The settings of Unwrap that leave every row as it is, and where it is. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(type|add\\.[\\w.]+|replace\\.null\\.with\\.default)=.*|delete\\.tombstone\\.handling\\.mode=(?!drop$).*");

    private static final Pattern DROPS_DELETES =
            Pattern.compile("transforms\\.[^=]+\\.(skipped\\.causes=.+|delete\\.tombstone\\.handling\\.mode=drop)");

    private SinkFinder() {}

    /** With neither names nor files, every sink that Connect has. */
    public static List<VerifiedSink> find(PipelineSettings settings, List<String> wanted, List<Path> files) {
        List<VerifiedSink> sinks = new ArrayList<>();
        files.forEach(file -> sinks.addAll(read(file, settings)));
        if (!files.isEmpty() && wanted.isEmpty()) {
            return sinks;
        }
        ConnectClient connect = ConnectClient.of(settings)
                .orElseThrow(() -> settings.problem(
                        ConnectClient.URL,
                        "is not set. Give the URL of a Connect worker, or each sink's JSON with --sink-file."));
        List<ConnectorInfo> all = connect.connectors().stream()
                .filter(connector -> connector.type().equals("sink"))
                .toList();
        List<String> names = all.stream().map(ConnectorInfo::name).toList();
        if (all.isEmpty()) {
            throw new SetupException("Connect at " + connect.url() + " has no sink. Register one, or use --sink-file.");
        }
        for (String name : wanted) {
            if (!names.contains(name)) {
                throw new SetupException(
                        "Connect has no sink called " + name + ". Choose from " + String.join(", ", names) + ".");
            }
        }
        all.stream()
                .filter(connector -> wanted.isEmpty() || wanted.contains(connector.name()))
                .map(connector -> withStoredSecrets(connector, settings))
                .forEach(connector -> sinks.add(of(connector, !wanted.isEmpty())));
        return sinks;
    }

    /** A pipeline file's webhooks and histories leave no question open, as they would not in Connect. */
    private static List<VerifiedSink> read(Path file, PipelineSettings settings) {
        if (!file.toString().matches("(?is).*\\.ya?ml")) {
            return List.of(of(ConnectorFiles.read(file), true));
        }
        return WantedConnector.sinksOf(
                        PipelineFile.read(file), new Deployment(settings, Map.of()), new SecretPolicy.InClear())
                .stream()
                .map(connector -> of(ConnectorFiles.assumed(connector.name(), connector.config()), false))
                .toList();
    }

    private static ConnectorInfo withStoredSecrets(ConnectorInfo connector, PipelineSettings settings) {
        return SecretFolder.of(settings)
                .filter(folder -> connector.config().values().stream().anyMatch(folder::isReferredToBy))
                .map(folder -> new ConnectorInfo(
                        connector.name(),
                        connector.type(),
                        folder.fill(connector.config()),
                        connector.state(),
                        connector.tasks()))
                .orElse(connector);
    }

    static VerifiedSink of(ConnectorInfo connector, boolean isNamed) {
        Map<String, String> config = connector.config();
        SinkProvider provider = SinkProvider.of(connector.className()).orElse(null);
        if (provider == null) {
            return new VerifiedSink(connector, null, "It is not one of Tailrace's sinks.", isNamed);
        }
        if (isArchive(config)) {
            return new VerifiedSink(
                    connector, null, "Its transform drops deletes, so it is not meant to equal the source.", isNamed);
        }
        Optional<String> reason = provider.whyNotComparable(config);
        if (reason.isPresent()) {
            return new VerifiedSink(connector, null, "It cannot be compared: " + reason.get() + ".", isNamed);
        }
        List<String> unresolved = ConnectorFiles.withPlaceholders(config);
        if (!unresolved.isEmpty()) {
            String why = "Only the worker can fill the placeholders in " + String.join(", ", unresolved)
                    + ". Give its pipeline file or JSON"
                    + " with --sink-file, where ${file:...}, ${directory:...} and ${env:...} are filled on this machine.";
            return new VerifiedSink(connector, null, why, true);
        }
        TargetReader reader;
        try {
            var unused = new VerifiedSink(connector, null, "", true).selections();
            reader = provider.reader(config);
        } catch (ConfigException e) {
            return new VerifiedSink(connector, null, "Its settings do not work here. " + e.getMessage(), true);
        }

        return aliases(config)
                .filter(alias -> !isPlainUnwrap(config, "transforms." + alias + ".")
                        && !isSelect(config, "transforms." + alias + "."))
                .findFirst()
                .map(alias -> "Its transform " + alias + " may change, move or drop rows. If it does not, give its"
                        + " JSON without the transform with --sink-file. Else name the others with --sink.")
                .map(why -> new VerifiedSink(connector, null, why, true))
                .orElseGet(() -> new VerifiedSink(connector, reader, "", true));
    }

    private static boolean isArchive(Map<String, String> config) {
        return config.entrySet().stream()
                .filter(setting ->
                        aliases(config).anyMatch(alias -> setting.getKey().startsWith("transforms." + alias + ".")))
                .map(setting ->
                        setting.getKey() + "=" + setting.getValue().strip().toLowerCase(Locale.ROOT))
                .anyMatch(DROPS_DELETES.asMatchPredicate());
    }

    static boolean isSelect(Map<String, String> config, String prefix) {
        return config.getOrDefault(prefix + "type", "").strip().equals(Select.class.getName())
                && !config.containsKey(prefix + "predicate");
    }

    static Stream<String> aliases(Map<String, String> config) {
        return Stream.of(config.getOrDefault("transforms", "").split(",", -1))
                .map(String::strip)
                .filter(alias -> !alias.isEmpty());
    }

    private static boolean isPlainUnwrap(Map<String, String> config, String prefix) {
        return config.getOrDefault(prefix + "type", "").strip().equals(UNWRAP)
                && config.entrySet().stream()
                        .filter(setting -> setting.getKey().startsWith(prefix)
                                && !setting.getValue().isBlank())
                        .map(setting -> setting.getKey().substring(prefix.length()) + "="
                                + setting.getValue().strip().toLowerCase(Locale.ROOT))
                        .allMatch(HARMLESS.asMatchPredicate());
    }
}
