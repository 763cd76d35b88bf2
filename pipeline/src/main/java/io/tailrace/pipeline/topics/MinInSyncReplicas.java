package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

import io.tailrace.support.errors.SetupException;
import java.util.Map;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** With Kafka's default of 1, a write is acknowledged although a single broker holds it, and is lost with that broker. */
public final class MinInSyncReplicas {
    private static final Logger LOG = LoggerFactory.getLogger(MinInSyncReplicas.class);
    private static final int WANTED = 2;

    private MinInSyncReplicas() {}

    /** Raises it on a topic that has a replica to spare, unless the topic has a value of its own. */
    public static void raise(TopicAdmin admin, String topic, TopicState state) {
        if (state.replicas() <= WANTED) {
            return;
        }
        try {
            ConfigEntry entry = admin.config(topic).get(MIN_IN_SYNC_REPLICAS_CONFIG);
            if (entry != null
                    && entry.source() != ConfigSource.DYNAMIC_TOPIC_CONFIG
                    && Integer.parseInt(entry.value()) < WANTED) {
                admin.set(topic, Map.of(MIN_IN_SYNC_REPLICAS_CONFIG, Integer.toString(WANTED)));
            }
        } catch (SetupException e) {
            LOG.warn("The loss of one broker can lose records of {}. {}", topic, e.getMessage());
        }
    }
}
