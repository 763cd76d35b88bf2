package io.tailrace.agent.config;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.MetricsSettings;
import io.tailrace.support.settings.SettingLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** Reads the settings of Debezium's Cassandra agent as ours. {@link DebeziumRule} has those with no counterpart. */
final class DebeziumSettings {
    private static final Pattern OF_CONVERTER = Pattern.compile("(?:key|value)\\.converter\\.(.+)");
    private static final Pattern OF_CONNECTION =
            Pattern.compile("kafka\\.producer\\.(bootstrap\\.servers|security\\..+|ssl\\..+|sasl\\..+)");
    private static final Set<String> OF_REGISTRY =
            RegistrySettings.define(new ConfigDef()).names();

    private final Path file;
    private final Set<String> ownNames;
    private final Consumer<String> warnings;

    DebeziumSettings(Path file, Set<String> ownNames, Consumer<String> warnings) {
        this.file = file;
        this.ownNames = ownNames;
        this.warnings = warnings;
    }

    List<SettingLine> translate(List<SettingLine> entries) {
        // Debezium has only a producer. Our consumers and admin client must reach the same brokers in the same way.
        boolean connectsAsProducer =
                find(entries, PipelineSettings.BOOTSTRAP_SERVERS).isEmpty();
        List<SettingLine> kept = new ArrayList<>();
        List<SettingLine> renamed = new ArrayList<>();
        for (SettingLine entry : entries) {
            Optional<SettingLine> ours = counterpart(entry, connectsAsProducer);
            if (ours.isPresent()) {
                renamed.add(ours.get());
            } else if (ownNames.contains(entry.name()) || !dismiss(entry)) {
                kept.add(entry);
            }
        }
        renamed.forEach(entry -> addOnce(kept, entry));
        return kept;
    }

    private static Optional<SettingLine> counterpart(SettingLine entry, boolean connectsAsProducer) {
        Matcher converter = OF_CONVERTER.matcher(entry.name());
        Matcher connection = OF_CONNECTION.matcher(entry.name());
        if (converter.matches() && OF_REGISTRY.contains(converter.group(1))) {
            return Optional.of(new SettingLine(entry.line(), converter.group(1), entry.value()));
        }
        if (connectsAsProducer && connection.matches()) {
            return Optional.of(new SettingLine(entry.line(), "kafka." + connection.group(1), entry.value()));
        }
        return switch (entry.name()) {
            case "kafka.topic.prefix" ->
                Optional.of(new SettingLine(entry.line(), PipelineSettings.TOPIC_PREFIX, entry.value()));
            case "http.port" -> Optional.of(new SettingLine(entry.line(), MetricsSettings.PORT, entry.value()));
            case "field.exclude.list" ->
                Optional.of(new SettingLine(entry.line(), AgentSettings.COLUMN_EXCLUDE, asPatterns(entry.value())));
            default -> Optional.empty();
        };
    }

    /** Debezium takes these names literally. Read as a pattern, a name with a $ in it would exclude nothing. */
    private static String asPatterns(String names) {
        return Stream.of(names.split(",", -1))
                .map(name -> name.strip().replaceAll("[$^*+?|(){}\\[\\]\\\\]", "\\\\$0"))
                .collect(Collectors.joining(","));
    }

    /** Whether the setting is Debezium's and can be left out. One whose absence would change the events is refused. */
    private boolean dismiss(SettingLine entry) {
        Optional<DebeziumRule> found = DebeziumRule.of(entry.name());
        found.filter(rule -> !rule.isOurBehaviour(entry.value())).ifPresent(rule -> {
            String setting = file + " line " + entry.line() + ": Debezium's " + entry.name();
            if (rule.isRefused()) {
                throw new SetupException(setting + " is not supported. " + rule.reason() + " Remove the line.");
            }
            warnings.accept(setting + " has no effect. " + rule.reason());
        });
        return found.isPresent();
    }

    private void addOnce(List<SettingLine> entries, SettingLine entry) {
        Optional<SettingLine> other = find(entries, entry.name());
        if (other.isEmpty()) {
            entries.add(entry);
        } else if (!other.get().value().equals(entry.value())) {
            throw new SetupException(file + " line " + entry.line() + " stands for " + entry.name() + ", to which line "
                    + other.get().line() + " gives another value. Keep one of them.");
        }
    }

    private static Optional<SettingLine> find(List<SettingLine> entries, String name) {
        return entries.stream().filter(entry -> entry.name().equals(name)).findFirst();
    }
}
