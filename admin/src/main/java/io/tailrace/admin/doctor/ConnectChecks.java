package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;

import io.tailrace.pipeline.connect.ConnectClient.Plugin;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.pipeline.topics.TopicNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Checks a worker's plugins, and the connectors that read a prefix's topics. Tailrace's sinks choose their
 * consumer's settings themselves; other people's do not.
 */
record ConnectChecks(String prefix, Set<String> topics) {
    private static final String OURS = "io.tailrace.";
    private static final String ISOLATION = "consumer.override.isolation.level";
    private static final String METADATA_AGE = "consumer.override.metadata.max.age.ms";
    private static final String RETRY = "errors.retry.timeout";
    private static final String INSTALL =
            "Add the distribution's plugins folder to plugin.path on every worker, and restart them.";

    List<Finding> run(List<Plugin> plugins, List<ConnectorInfo> connectors) {
        List<Finding> found = new ArrayList<>();
        plugins(plugins, found);
        TopicNames names = new TopicNames(prefix);
        for (ConnectorInfo connector : connectors) {
            List<String> read = topics.stream().filter(connector::consumes).toList();
            boolean isOurSource = connector.type().equals("source")
                    && prefix.equals(connector.config().get("topic.prefix"));
            if (!read.isEmpty() || isOurSource) {
                missingClasses(connector, plugins, found);
            }
            if (isOurSource && connector.states().contains("FAILED")) {
                found.add(Finding.failedConnector(connector.name()));
            }
            if (read.stream().anyMatch(names::isRows)) {
                settings(connector, found);
            }
            List<String> changes =
                    read.stream().filter(topic -> !names.isRows(topic)).toList();
            if (!changes.isEmpty()) {
                found.add(warning(
                        connector + " reads " + StatusChecks.some(changes) + ", where there are no whole rows.",
                        "For a copy of the tables, set its topics.regex to " + prefix + "-rows\\..*"));
            }
        }
        return found;
    }

    private static void plugins(List<Plugin> plugins, List<Finding> found) {
        List<String> versions = plugins.stream()
                .filter(plugin -> plugin.className().startsWith(OURS))
                .map(Plugin::version)
                .distinct()
                .sorted()
                .toList();
        if (versions.isEmpty()) {
            found.add(error("The worker has none of Tailrace's plugins.", INSTALL));
        } else if (versions.stream().filter(version -> version.matches("\\d.*")).count() > 1) {
            found.add(warning(
                    "The worker has Tailrace's plugins in the versions " + String.join(", ", versions) + ".",
                    "Remove the older from plugin.path, and restart it."));
        }
    }

    private static void missingClasses(ConnectorInfo connector, List<Plugin> plugins, List<Finding> found) {
        connector.config().entrySet().stream()
                .filter(setting ->
                        setting.getKey().matches("connector\\.class|\\w+\\.converter|transforms\\.[^.]+\\.type"))
                .map(setting -> setting.getValue().strip())
                .filter(name -> name.startsWith(OURS))
                .filter(name ->
                        plugins.stream().noneMatch(plugin -> plugin.className().equals(name)))
                .distinct()
                .sorted()
                .forEach(name -> found.add(error(connector + " needs " + name + ", which the worker lacks.", INSTALL)));
    }

    private static void settings(ConnectorInfo sink, List<Finding> found) {
        if (sink.className().startsWith(OURS)) {
            return;
        }
        String isolation = sink.config().getOrDefault(ISOLATION, "").strip();
        if (!isolation.equals("read_committed")) {
            // The worker's own consumer settings cannot be seen from here.
            found.add(new Finding(
                    isolation.equals("read_uncommitted") ? Finding.Level.ERROR : Finding.Level.WARNING,
                    sink + " does not ask for committed records, and may write rows of aborted transactions.",
                    "Set " + ISOLATION + " to read_committed."));
        }
        if (sink.config().containsKey("topics.regex") && !sink.config().containsKey(METADATA_AGE)) {
            found.add(warning(
                    sink + " finds a new table after up to five minutes.", "Set " + METADATA_AGE + " to 5000."));
        }
        if (sink.config().getOrDefault(RETRY, "0").strip().equals("0")) {
            found.add(warning(sink + " fails if the schema registry is unavailable.", "Set " + RETRY + " to -1."));
        }
    }
}
