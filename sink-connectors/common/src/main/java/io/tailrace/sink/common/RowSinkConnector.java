package io.tailrace.sink.common;

import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.settings.TaskNumber;
import io.tailrace.sink.common.spi.SinkProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;

/** What every sink connector does: it checks its settings, and gives each task the same, with its number. */
public abstract class RowSinkConnector extends SinkConnector implements SinkProvider {
    private Map<String, String> settings = Map.of();

    /** Tries the settings on the target. It is called only if each of those in {@link #config()} is well formed. */
    protected abstract void check(Map<String, String> settings, SinkValidation validation);

    @Override
    public final String version() {
        return RowSinkTask.pluginVersion();
    }

    @Override
    public final Config validate(Map<String, String> proposed) {
        ConfigDef definition = config();
        SinkValidation validation = new SinkValidation(definition, proposed);
        if (validation.accepts(definition.names())) {
            check(proposed, validation);
        }
        return validation.result();
    }

    @Override
    public final void start(Map<String, String> settings) {
        this.settings = new HashMap<>(settings);
    }

    @Override
    public final List<Map<String, String>> taskConfigs(int maxTasks) {
        return IntStream.range(0, maxTasks)
                .mapToObj(task -> new TaskNumber(task, maxTasks).addedTo(settings))
                .toList();
    }

    @Override
    public final void stop() {}
}
