package io.tailrace.sandbox.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The sandbox's pipeline file, with a sink for each target that follows every row topic.
 *
 * @param urls by the name of the target, which is also that of its sink and of the sink's type
 * @param icebergSettings in addition to the sandbox's own
 */
record SandboxPipeline(
        SandboxLayout layout, Endpoints endpoints, Map<String, String> urls, Map<String, String> icebergSettings) {
    private static final String SINK = """
              %1$s:
                type: %1$s
                url: %2$s
                settings: %3$s
            """;

    /** While every sink exists, they keep their settings, which the user may have changed; only failed tasks start again. */
    void apply() throws IOException {
        JsonNode present = statuses();
        if (!urls.keySet().stream().allMatch(present::has)) {
            runApply();
            return;
        }
        for (String name : urls.keySet()) {
            if (!Server.send(
                            "POST",
                            endpoints.connect() + "/connectors/" + name + "/restart?includeTasks=true&onlyFailed=true",
                            Map.of())
                    .isOk()) {
                throw new IOException("Connect does not restart the sink " + name + " yet");
            }
        }
    }

    private void runApply() throws IOException {
        Path file = TextFiles.replace(layout.dir().resolve(SandboxLayout.PIPELINE_FILE), text());
        ProcessBuilder command = new ProcessBuilder(
                        Installation.home().resolve("bin/tailrace").toString(), "apply", file.toString())
                .redirectErrorStream(true);
        command.environment().put("JAVA_HOME", Installation.javaHome().toString());
        Process apply = command.start();
        try {
            // Its few lines fit in the pipe, and this wait can be interrupted.
            if (apply.waitFor() != 0) {
                throw new IOException(new String(apply.getInputStream().readAllBytes(), UTF_8).strip());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the start was interrupted", e);
        } finally {
            apply.destroy();
        }
    }

    private String text() {
        return """
                # The sandbox writes this file. Put your own sinks in another.
                name: sandbox
                kafka: %s
                registry: %s
                connect: %s

                x-quick: &quick  # New tables reach the sinks sooner than by default.
                  consumer.override.metadata.max.age.ms: 1000
                  consumer.override.heartbeat.interval.ms: 500

                sinks:
                """.formatted(endpoints.kafka(), endpoints.registry(), endpoints.connect())
                + urls.entrySet().stream()
                        .map(sink -> SINK.formatted(
                                sink.getKey(), TextNode.valueOf(sink.getValue()), settingsOf(sink.getKey())))
                        .collect(joining());
    }

    private String settingsOf(String sink) {
        if (!sink.equals(Part.ICEBERG.processName())) {
            return "*quick";
        }
        Map<String, String> settings = new TreeMap<>(Map.of("commit.interval.ms", "1000"));
        settings.putAll(icebergSettings);
        return settings.entrySet().stream()
                .map(setting -> setting.getKey() + ": " + TextNode.valueOf(setting.getValue()))
                .collect(joining(", ", "{<<: *quick, ", "}"));
    }

    boolean isRunning() throws IOException {
        JsonNode all = statuses();
        boolean isRunning = true;
        for (String name : urls.keySet()) {
            JsonNode status = all.path(name).path("status");
            List<String> states = status.findValuesAsText("state");
            if (states.contains("FAILED")) {
                throw new IOException("the sink " + name + " failed: "
                        + status.findPath("trace").asText().lines().findFirst().orElse(""));
            }
            isRunning &= status.path("tasks").size() > 0
                    && states.stream().noneMatch(state -> state.matches("UNASSIGNED|RESTARTING"));
        }
        return isRunning;
    }

    private JsonNode statuses() throws IOException {
        HttpCaller.Answer answer = Server.get(endpoints.connect() + "/connectors?expand=status");
        if (!answer.isOk()) {
            throw new IOException("Connect does not list its connectors yet");
        }
        return answer.json();
    }
}
