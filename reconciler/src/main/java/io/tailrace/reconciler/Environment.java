package io.tailrace.reconciler;

import io.tailrace.config.PipelineSettings;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.topic.TopicNames;
import io.tailrace.topic.Topics;
import java.time.Clock;
import java.time.Duration;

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

    int maxEventBytes() {
        return settings.maxEventBytes();
    }
}
