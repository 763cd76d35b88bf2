package io.tailrace.scylla;

import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.StoredOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;

/** Publishes ScyllaDB's CDC log tables as the change events that an agent publishes for Cassandra. */
public final class ScyllaSourceConnector extends SourceConnector {
    private Map<String, String> settings = Map.of();

    @Override
    public String version() {
        return ScyllaSourceTask.pluginVersion();
    }

    @Override
    public ConfigDef config() {
        return ScyllaSettings.definition();
    }

    @Override
    public Config validate(Map<String, String> proposed) {
        return ScyllaValidation.of(proposed);
    }

    @Override
    public void start(Map<String, String> given) {
        settings = new HashMap<>(given);
    }

    @Override
    public Class<? extends Task> taskClass() {
        return ScyllaSourceTask.class;
    }

    /** Tasks share out each new set of streams by token, so a change of topology needs no new configuration. */
    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        int count = Math.min(maxTasks, TaskShare.SLICES);
        List<Map<String, String>> tasks = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            Map<String, String> task = new HashMap<>(settings);
            task.put(ScyllaSourceTask.INDEX, Integer.toString(index));
            task.put(ScyllaSourceTask.COUNT, Integer.toString(count));
            tasks.add(task);
        }
        return tasks;
    }

    /** Refuses an offset that no task could read. */
    @Override
    public boolean alterOffsets(Map<String, String> config, Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.values().stream().filter(Objects::nonNull).forEach(StoredOffset::read);
        return true;
    }

    @Override
    public void stop() {}
}
