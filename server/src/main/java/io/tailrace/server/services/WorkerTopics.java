package io.tailrace.server.services;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.MinInSyncReplicas;
import io.tailrace.pipeline.topics.TopicAdmin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The topics in which a server's Connect worker keeps its connectors, their offsets and their states. */
record WorkerTopics(PipelineSettings pipeline) {
    private static final List<String> STORES = List.of("config", "offset", "status");

    String group() {
        return pipeline.topicPrefix() + "-connect";
    }

    Map<String, String> workerSettings() {
        Map<String, String> settings = new HashMap<>();
        for (String store : STORES) {
            settings.put(store + ".storage.topic", topic(store));
            settings.put(store + ".storage.replication.factor", Short.toString(pipeline.replicationFactor()));
        }
        settings.put("offset.storage.partitions", "1");
        settings.put("status.storage.partitions", "1");
        return settings;
    }

    /** Makes them as durable as the pipeline's own. The worker would take the broker's default, which may be one replica. */
    void ensure() {
        try (TopicAdmin admin = TopicAdmin.connect(pipeline)) {
            for (String store : STORES) {
                String topic = topic(store);
                admin.describe(topic)
                        .ifPresentOrElse(
                                state -> MinInSyncReplicas.raise(admin, topic, state),
                                () -> admin.create(topic, 1, Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT)));
            }
        }
    }

    private String topic(String store) {
        return group() + "-" + store;
    }
}
