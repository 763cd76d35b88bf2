package io.tailrace.pipeline.connect;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * A connector as Connect reports it.
 *
 * @param type sink or source
 * @param config as it was registered: it may hold passwords, and placeholders such as <code>${file:…}</code>
 * @param state RUNNING, PAUSED, STOPPED, FAILED, UNASSIGNED or RESTARTING
 * @param tasks the state of each
 */
public record ConnectorInfo(String name, String type, Map<String, String> config, String state, List<String> tasks) {
    public static final String RUNNING = "RUNNING";

    static ConnectorInfo of(String name, JsonNode expanded) {
        Map<String, String> config = new HashMap<>();
        expanded.path("info").path("config").forEachEntry((key, value) -> {
            if (!value.isNull()) {
                config.put(key, value.asText());
            }
        });
        JsonNode status = expanded.path("status");
        return new ConnectorInfo(
                name,
                status.path("type").asText(expanded.path("info").path("type").asText()),
                Map.copyOf(config),
                stateOf(status.path("connector")),
                status.path("tasks").valueStream().map(ConnectorInfo::stateOf).toList());
    }

    private static String stateOf(JsonNode json) {
        return json.path("state").asText("UNASSIGNED");
    }

    /** Its own and its tasks'. */
    public List<String> states() {
        return Stream.concat(Stream.of(state), tasks.stream()).toList();
    }

    /** As it was written: Connect also takes a class's simple name, with or without Connector at its end. */
    public String className() {
        return config.getOrDefault("connector.class", "").strip();
    }

    /** Whether it has tasks, and it and all of them run. */
    public boolean isRunning() {
        return !tasks.isEmpty() && states().stream().allMatch(RUNNING::equals);
    }

    /** Whether a sink's list or pattern of topics takes in this one. */
    public boolean consumes(String topic) {
        String regex = config.getOrDefault("topics.regex", "").strip();
        try {
            return regex.isEmpty()
                    ? Stream.of(config.getOrDefault("topics", "").split(",", -1))
                            .anyMatch(listed -> listed.strip().equals(topic))
                    : Pattern.matches(regex, topic);
        } catch (PatternSyntaxException e) {
            return false;
        }
    }

    /** A sink's consumer group. */
    public String groupId() {
        return config.getOrDefault("consumer.override.group.id", "connect-" + name);
    }

    /** Without the config, and so without its passwords. */
    @Override
    public String toString() {
        return name;
    }
}
