package io.tailrace.reconciler;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** What all tasks of a process share. */
record Environment(
        PipelineSettings settings,
        Topics topics,
        Clock clock,
        Duration leastHorizon,
        ReconcilerMonitor monitor,
        RecentChanges recent) {
    TopicNames names() {
        return topics.names();
    }

    int partitions() {
        return topics.partitions();
    }

    SchemaRegistry registry() {
        return settings.registry();
    }

    /** A sink that reads a row topic from its start must still find the tombstones that it needs. */
    Duration deleteRetention(TableDefinition table) {
        return Collections.max(List.of(Timers.horizon(table, leastHorizon), Duration.ofDays(1)));
    }

    int maxEventBytes() {
        return settings.maxEventBytes();
    }
}
