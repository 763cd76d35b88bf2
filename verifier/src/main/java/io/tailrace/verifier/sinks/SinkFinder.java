package io.tailrace.verifier.sinks;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.elasticsearch.ElasticsearchReader;
import io.tailrace.sink.postgres.PostgresReader;
import io.tailrace.sink.redis.RedisReader;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.result.VerifyOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Finds the sinks, and tells which of them are meant to equal the source. */
public final class SinkFinder {
    private static final String PACKAGE = "io.tailrace.sink.";
    private static final String UNWRAP = "io.tailrace.smt.Unwrap";
    private static final Map<String, Function<Map<String, String>, TargetReader>> READERS = Map.of(
            "postgres.PostgresSinkConnector", PostgresReader::new,
            "elasticsearch.ElasticsearchSinkConnector", ElasticsearchReader::new,
            "redis.RedisSinkConnector", RedisReader::new);

    /** The settings of Unwrap that leave every row as it is, and where it is. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(type|add\\.[\\w.]+|replace\\.null\\.with\\.default)=.*|delete\\.tombstone\\.handling\\.mode=(?!drop$).*");

    private static final Pattern DROPS_DELETES =
            Pattern.compile("transforms\\.[^=]+\\.(skipped\\.causes=.+|delete\\.tombstone\\.handling\\.mode=drop)");

    private SinkFinder() {}

    public static List<VerifiedSink> find(PipelineSettings settings, VerifyOptions options) {
        List<VerifiedSink> sinks = new ArrayList<>();
        options.sinkFiles().forEach(file -> sinks.add(of(ConnectorFiles.read(file), true)));
        if (!options.sinkFiles().isEmpty() && options.sinkNames().isEmpty()) {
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
        for (String name : options.sinkNames()) {
            if (!names.contains(name)) {
                throw new SetupException(
                        "Connect has no sink called " + name + ". Choose from " + String.join(", ", names) + ".");
            }
        }
        all.stream()
                .filter(connector ->
                        !options.namesSinks() || options.sinkNames().contains(connector.name()))
                .forEach(connector -> sinks.add(of(connector, options.namesSinks())));
        return sinks;
    }

    static VerifiedSink of(ConnectorInfo connector, boolean isNamed) {
        Optional<Function<Map<String, String>, TargetReader>> kind = READERS.entrySet().stream()
                .filter(entry -> isClass(connector.className(), entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
        if (kind.isEmpty()) {
            return new VerifiedSink(connector, null, "It is not one of Tailrace's sinks.", isNamed);
        }
        if (isArchive(connector.config())) {
            return new VerifiedSink(
                    connector, null, "Its transform drops deletes, so it is not meant to equal the source.", isNamed);
        }
        List<String> unresolved = ConnectorFiles.withPlaceholders(connector.config());
        if (!unresolved.isEmpty()) {
            return new VerifiedSink(
                    connector,
                    null,
                    "Only the worker can fill the placeholders in " + String.join(", ", unresolved)
                            + ". Give its JSON with --sink-file, where ${file:...}, ${directory:...} and ${env:...} are filled on this machine.",
                    true);
        }
        try {
            TargetReader reader = kind.get().apply(connector.config());
            return reader.whyNotComparable()
                    .map(reason -> new VerifiedSink(connector, null, "It cannot be compared: " + reason + ".", isNamed))
                    .or(() -> changingTransform(connector.config())
                            .map(transform -> new VerifiedSink(
                                    connector,
                                    null,
                                    "Its transform " + transform
                                            + " may change, move or drop rows. If it does not, give its"
                                            + " JSON without the transform with --sink-file. Else name the others with --sink.",
                                    true)))
                    .orElseGet(() -> new VerifiedSink(connector, reader, "", true));
        } catch (ConfigException e) {
            return new VerifiedSink(connector, null, "Its settings do not work here. " + e.getMessage(), true);
        }
    }

    /** Connect takes a class's simple name too, with or without Connector. */
    private static boolean isClass(String written, String ours) {
        String simple = ours.substring(ours.indexOf('.') + 1);
        return written.equals(PACKAGE + ours) || written.equals(simple) || simple.equals(written + "Connector");
    }

    private static boolean isArchive(Map<String, String> config) {
        return config.entrySet().stream()
                .filter(setting ->
                        aliases(config).anyMatch(alias -> setting.getKey().startsWith("transforms." + alias + ".")))
                .map(setting ->
                        setting.getKey() + "=" + setting.getValue().strip().toLowerCase(Locale.ROOT))
                .anyMatch(DROPS_DELETES.asMatchPredicate());
    }

    private static Optional<String> changingTransform(Map<String, String> config) {
        return aliases(config)
                .filter(alias -> !isPlainUnwrap(config, "transforms." + alias + "."))
                .findFirst();
    }

    private static Stream<String> aliases(Map<String, String> config) {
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
