package io.tailrace.reconciler.process;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.state.Timers;
import io.tailrace.registry.SchemaRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** What all tasks of a process share. */
public record Environment(
        PipelineSettings settings,
        Topics topics,
        Clock clock,
        Duration leastHorizon,
        ReconcilerMonitor monitor,
        RecentChanges recent) {
    public TopicNames names() {
        return topics.names();
    }

    public int partitions() {
        return topics.partitions();
    }

    public SchemaRegistry registry() {
        return settings.registry();
    }

    /** A sink that reads a row topic from its start must still find the tombstones that it needs. */
    public Duration deleteRetention(TableDefinition table) {
        return Collections.max(List.of(Timers.horizon(table, leastHorizon), Duration.ofDays(1)));
    }

    public int maxEventBytes() {
        return settings.maxEventBytes();
    }
}
