package io.tailrace.apply.connectors;

import io.tailrace.apply.file.PipelineFile;
import io.tailrace.apply.file.ScyllaEntry;
import io.tailrace.apply.file.Typed;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ScyllaSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** The connector that a file's {@code scylla} stands for. */
final class WantedSource {
    private WantedSource() {}

    static WantedConnector of(ScyllaEntry source, PipelineFile file, Deployment deployment, SecretPolicy secrets) {
        String prefix = deployment.settings().topicPrefix();
        String name = Objects.requireNonNullElse(source.name(), prefix + "-scylla");
        if (file.sinks().stream().anyMatch(sink -> sink.name().equals(name))) {
            throw source.place().problem("a sink has the source's name, " + name + ". Give one of them another.");
        }

        Map<String, Typed> typed = new TreeMap<>(deployment.shared());
        BiConsumer<String, String> usual = (setting, value) -> typed.put(setting, new Typed(value, source.place()));
        usual.accept("tasks.max", "2");
        usual.accept(PipelineSettings.BOOTSTRAP_SERVERS, deployment.settings().bootstrapServers());
        for (String part : List.of("key", "value", "header")) {
            usual.accept(part + ".converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        }
        typed.putAll(source.settings());
        usual.accept(PipelineSettings.TOPIC_PREFIX, prefix);
        usual.accept("name", name);
        usual.accept("connector.class", ScyllaSource.CLASS);
        usual.accept(WantedConnector.MARK, WantedConnector.markOf(file, deployment));
        return WantedConnector.of(source.place(), null, typed, Set.of(), secrets);
    }
}
