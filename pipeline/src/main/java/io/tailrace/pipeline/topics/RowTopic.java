package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;

import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.support.errors.SetupException;
import java.util.Map;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A row topic that is ready for use.
 *
 * @param partitions stays what it was when the prefix's count changes: compaction needs a key in one partition
 */
public record RowTopic(String name, int partitions, int maxMessageBytes) {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    /** An update holds its row twice, so the topic is given room for two, where Kafka allows that. */
    static RowTopic widened(TopicAdmin admin, String name, TopicState state) {
        int once = KafkaClients.maxMessageBytes(admin.settings());
        int twice = (int) Math.min(Integer.MAX_VALUE, 2L * once);
        ConfigEntry entry = admin.config(name).get(MAX_MESSAGE_BYTES_CONFIG);
        int limit = entry == null ? once : Math.max(once, Integer.parseInt(entry.value()));
        try {
            if (limit < twice) {
                admin.set(name, Map.of(MAX_MESSAGE_BYTES_CONFIG, Integer.toString(twice)));
                limit = twice;
            }
        } catch (SetupException e) {
            LOG.debug("{} keeps its limit of {} bytes: {}", name, limit, e.getMessage());
        }
        return new RowTopic(name, state.partitions(), limit);
    }
}
