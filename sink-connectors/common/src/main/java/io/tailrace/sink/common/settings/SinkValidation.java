package io.tailrace.sink.common.settings;

import io.tailrace.sink.common.rows.SubscriptionChecks;
import io.tailrace.support.settings.NameSuggestions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** Collects what is wrong in a sink's configuration. It starts with the checks that every sink needs. */
public final class SinkValidation {
    private static final String ISOLATION = "consumer.override.isolation.level";
    private static final String TOPICS = "topics";
    private static final String TOPICS_REGEX = "topics.regex";
    private static final String TOLERANCE = "errors.tolerance";
    private static final String DEAD_LETTERS = "errors.deadletterqueue.topic.name";
    private static final String LOG_ERRORS = "errors.log.enable";
    private static final Pattern UNFILLED = Pattern.compile("\\$\\{(env|file|directory):");
    private static final int TYPO_EDITS = 2;

    /** Connect's own settings, which reach a connector beside its own. */
    private static final Set<String> CONNECT_NAMES = Set.of(
            "name",
            "connector.class",
            "connector.plugin.version",
            "tasks.max",
            "tasks.max.enforce",
            TOPICS,
            TOPICS_REGEX,
            "key.converter",
            "key.converter.schema.registry.url",
            "value.converter",
            "value.converter.schema.registry.url",
            "header.converter",
            "config.action.reload",
            "transforms",
            "predicates",
            TOLERANCE,
            "errors.retry.timeout",
            "errors.retry.delay.max.ms",
            LOG_ERRORS,
            "errors.log.include.messages",
            DEAD_LETTERS,
            "errors.deadletterqueue.topic.replication.factor",
            "errors.deadletterqueue.context.headers.enable",
            ISOLATION);

    private final Map<String, ConfigValue> values = new LinkedHashMap<>();
    private final List<String> unknown = new ArrayList<>();

    public SinkValidation(ConfigDef definition, Map<String, String> settings) {
        definition.validate(settings).forEach(value -> values.put(value.name(), value));
        checkSpelling(definition, settings.keySet());
        settings.forEach((name, value) -> {
            if (value != null && UNFILLED.matcher(value).find()) {
                add(
                        name,
                        "The worker cannot fill in the reference in " + name
                                + ". Check that the variable or file exists there, and that its config.providers has that provider.");
            }
        });
        if (!setting(settings, ISOLATION).matches("|read_committed")) {
            add(ISOLATION, "Set " + ISOLATION + " to read_committed, or the sink writes rows of aborted transactions.");
        }
        if (setting(settings, TOLERANCE).equalsIgnoreCase("all")
                && setting(settings, DEAD_LETTERS).isEmpty()
                && !setting(settings, LOG_ERRORS).equalsIgnoreCase("true")) {
            add(
                    TOLERANCE,
                    "With " + TOLERANCE + " at all, set " + DEAD_LETTERS + " or " + LOG_ERRORS
                            + ", or records are skipped without a trace.");
        }
        if (!setting(settings, DEAD_LETTERS).isEmpty()
                && !setting(settings, TOLERANCE).equalsIgnoreCase("all")) {
            add(
                    DEAD_LETTERS,
                    "The queue gets records only with " + TOLERANCE + " at all. Set that, or remove " + DEAD_LETTERS
                            + " to have rows set aside.");
        }
        TransformChecks.check(settings, this::add);
        for (String topic : setting(settings, TOPICS).split(",", -1)) {
            SubscriptionChecks.checkTopic(topic.strip()).ifPresent(problem -> add(TOPICS, problem));
        }
        SubscriptionChecks.checkPattern(setting(settings, TOPICS_REGEX))
                .ifPresent(problem -> add(TOPICS_REGEX, TOPICS_REGEX + " is too wide. " + problem));
    }

    public void add(String name, String problem) {
        values.computeIfAbsent(name, ConfigValue::new).addErrorMessage(problem);
    }

    /** Whether none of these settings has a problem so far. */
    public boolean accepts(Set<String> names) {
        return values.values().stream()
                .allMatch(value ->
                        !names.contains(value.name()) || value.errorMessages().isEmpty());
    }

    public Config result() {
        // Last, because a sink may have better advice of its own.
        unknown.stream()
                .filter(name -> !values.containsKey(name))
                .forEach(name -> ForeignSettings.check(name).ifPresent(problem -> add(name, problem)));
        return new Config(new ArrayList<>(values.values()));
    }

    /** Platforms add settings of their own, so an unknown name is only a fault if it looks like one of ours. */
    private void checkSpelling(ConfigDef definition, Set<String> names) {
        Set<String> known = new HashSet<>(CONNECT_NAMES);
        known.addAll(definition.names());
        for (String name : names) {
            if (!known.contains(name)
                    && List.of("transforms.", "predicates.").stream().noneMatch(name::startsWith)) {
                unknown.add(name);
                NameSuggestions.nearest(name, known, TYPO_EDITS)
                        .or(() -> NameSuggestions.nearest(name, definition.names(), name.length() / 4))
                        .ifPresent(real -> add(name, "There is no setting " + name + ". Did you mean " + real + "?"));
            }
        }
    }

    private static String setting(Map<String, String> settings, String name) {
        return Objects.requireNonNullElse(settings.get(name), "").strip();
    }
}
