package io.tailrace.sandbox.servers;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.process.SandboxException;
import io.tailrace.support.http.HttpCaller;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A sink that follows every row topic. It has its target's name, and is registered through Connect's REST API. */
record SandboxSink(Endpoints endpoints, String name, Map<String, String> ownSettings) {
    private static final int TASKS = 2;

    /** A sink that exists keeps its settings, which the user may have changed; only its failed tasks start again. */
    void register() throws IOException {
        HttpCaller.Answer reply = Server.get(url("config")).isOk()
                ? Server.send("POST", url("restart?includeTasks=true&onlyFailed=true"), Map.of())
                : Server.send("PUT", url("config"), settings());
        if (reply.isOk()) {
            return;
        }
        String message = reply.json().path("message").asText();
        String problem =
                "Connect refused the sink " + name + ": " + message.substring(0, Math.min(500, message.length()));
        if (reply.status() == 400 || message.contains("Failed to find any class")) {
            throw new SandboxException(problem);
        }
        throw new IOException(problem);
    }

    boolean isRunning() throws IOException {
        JsonNode status = Server.get(url("status")).json();
        List<String> states = status.findValuesAsText("state");
        if (states.contains("FAILED")) {
            String trace = status.findPath("trace").asText();
            throw new IOException(
                    "the sink " + name + " failed: " + trace.lines().findFirst().orElse(""));
        }
        return status.path("tasks").size() > 0
                && states.stream().noneMatch(state -> state.matches("UNASSIGNED|RESTARTING"));
    }

    private String url(String resource) {
        return endpoints.connect() + "/connectors/" + name + "/" + resource;
    }

    private Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>(ownSettings);
        settings.put("tasks.max", String.valueOf(TASKS));
        settings.put("topics.regex", Endpoints.TOPIC_PREFIX + "-rows\\..*");
        for (String side : List.of("key", "value")) {
            settings.put(side + ".converter", "io.tailrace.avro.AvroConverter");
            settings.put(side + ".converter.schema.registry.url", endpoints.registry());
        }
        settings.put("errors.retry.timeout", "-1");
        settings.put("consumer.override.isolation.level", "read_committed");
        settings.put("consumer.override.metadata.max.age.ms", "1000");
        // A task learns at its next heartbeat that the other has found a new topic.
        settings.put("consumer.override.heartbeat.interval.ms", "500");
        return settings;
    }
}
