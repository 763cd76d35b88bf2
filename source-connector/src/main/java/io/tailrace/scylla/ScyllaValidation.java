package io.tailrace.scylla;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.settings.NameSuggestions;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigValue;

/** Finds what is wrong with a configuration before it runs: in its text, then in ScyllaDB, Kafka and the registry. */
final class ScyllaValidation {
    private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final int TYPO_EDITS = 2;
    /** Heartbeats come once a second. */
    private static final long SILENCE_MILLIS = 10_000;

    private final Map<String, String> given;
    private final Set<String> names = ScyllaSettings.definition().names();
    private final Map<String, ConfigValue> results = new LinkedHashMap<>();
    private final InstantSource clock = InstantSource.system();

    private ScyllaValidation(Map<String, String> given) {
        this.given = given;
        names.forEach(name -> results.put(name, new ConfigValue(name)));
    }

    static Config of(Map<String, String> given) {
        ScyllaValidation validation = new ScyllaValidation(given);
        validation.checkSpelling();
        validation.checkWorker();
        validation.attempt(ScyllaSettings.ADDRESSES, () -> validation.check(new ScyllaSettings(given)));
        return new Config(new ArrayList<>(validation.results.values()));
    }

    /** Platforms add settings of their own, so an unknown name is only a fault if it looks like one of ours. */
    private void checkSpelling() {
        for (String name : given.keySet()) {
            if (name.matches("(table|column|field)\\.(in|ex)clude\\.list")) {
                add(
                        name,
                        "Remove " + name + ": this source publishes every column of the tables in "
                                + ScyllaSettings.TABLES + ".");
            } else if (!names.contains(name) && !name.startsWith("scylla.") && !name.startsWith("kafka.")) {
                NameSuggestions.nearest(name, names, TYPO_EDITS)
                        .ifPresent(real -> add(name, "There is no setting " + name + ". Did you mean " + real + "?"));
            }
        }
    }

    /** Only the records that carry offsets pass through the worker's transforms and converters. */
    private void checkWorker() {
        for (String converter : List.of("key.converter", "value.converter", "header.converter")) {
            if (!List.of(BYTES, "ByteArrayConverter", "ByteArray").contains(text(converter))) {
                add(converter, "Set " + converter + " to " + BYTES + ": the connector encodes its records itself.");
            }
        }
        if (!text("transforms").isEmpty()) {
            add("transforms", "Remove transforms: they would not apply to change events. Transform rows in a sink.");
        }
    }

    private void check(ScyllaSettings settings) {
        PipelineSettings values = settings.values();
        attempt(PipelineSettings.MAX_EVENT_BYTES, () -> KafkaClients.producerProperties(values));
        if (results.values().stream().allMatch(result -> result.errorMessages().isEmpty())) {
            attempt(ScyllaSettings.ADDRESSES, () -> checkTables(settings));
            attempt(RegistrySettings.URL, values.registry()::check);
            attempt(PipelineSettings.BOOTSTRAP_SERVERS, () -> checkPrefix(values));
        }
    }

    private void checkTables(ScyllaSettings settings) {
        try (ScyllaCluster cluster = new ScyllaCluster(settings, new SourceMetrics(clock))) {
            ScyllaCatalog catalog = new ScyllaCatalog(cluster, settings, clock);
            List<String> existing = catalog.schema().tables().keySet().stream()
                    .map(TableName::toString)
                    .toList();
            if (!catalog.schema().isScylla() && !settings.values().has(ScyllaSettings.METADATA)) {
                add(
                        ScyllaSettings.ADDRESSES,
                        "The cluster is not ScyllaDB. For Cassandra, run tailrace agent on each node.");
                return;
            }
            catalog.look().forEach((name, observed) -> {
                if (observed instanceof CdcTable.Refused refused) {
                    add(ScyllaSettings.TABLES, refused.stop().detail());
                } else if (observed instanceof CdcTable.Unknown unknown) {
                    add(ScyllaSettings.TABLES, String.valueOf(unknown.failure().getMessage()));
                } else if (observed instanceof CdcTable.Missing) {
                    add(
                            ScyllaSettings.TABLES,
                            "There is no table " + name + ". "
                                    + NameSuggestions.nearest(name.toString(), existing, TYPO_EDITS + 1)
                                            .map(near -> "Did you mean " + near + "?")
                                            .orElse("Write it as it is stored, which is usually in lower case."));
                } else if (observed instanceof CdcTable.Ready ready) {
                    attempt(ScyllaSettings.TABLES, () -> catalog.requireReadable(ready));
                }
            });
        }
    }

    /** The reconciler waits for every node of a prefix on every table, so two sources cannot share one. */
    private void checkPrefix(PipelineSettings values) {

        TaskShare share = new TaskShare(text("name"), 0, 1);
        if (!Topics.exist(values)) {
            return;
        }
        try (ControlLog control = ControlLog.read(values)) {
            if (control.heartbeats().values().stream()
                    .anyMatch(beat -> !share.isKin(beat.node()) && clock.millis() - beat.sentAt() < SILENCE_MILLIS)) {
                add(
                        PipelineSettings.TOPIC_PREFIX,
                        "Agents or another connector are using the prefix " + values.topicPrefix()
                                + ". Choose another, or stop them and wait ten seconds.");
            }
        }
    }

    /** A fault goes to the first setting that it names, or else to the given one. */
    private void attempt(String fallback, Runnable check) {
        try {
            check.run();
        } catch (TailraceException e) {
            String message = String.valueOf(e.getMessage());
            add(
                    Stream.concat(names.stream(), given.keySet().stream().filter(name -> name.contains(".")))
                            .filter(message::contains)
                            .min(Comparator.<String>comparingInt(message::indexOf)
                                    .thenComparing(name -> -name.length()))
                            .orElse(fallback),
                    message);
        }
    }

    private void add(String name, String problem) {
        results.computeIfAbsent(name, ConfigValue::new).addErrorMessage(problem);
    }

    private String text(String name) {
        return Objects.requireNonNullElse(given.get(name), "").strip();
    }
}
