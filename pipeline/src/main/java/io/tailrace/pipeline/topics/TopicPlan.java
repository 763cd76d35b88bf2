package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one kind of topic must be like, and how one that exists is brought there.
 *
 * @param isRows whether it is a row topic, which works with any partition count, and is refilled if it has lost records
 * @param first the settings of a new topic
 * @param least the settings that are raised where they are lower
 */
record TopicPlan(int partitions, boolean isRows, Map<String, String> first, Map<String, Long> least) {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    /** For the watermark topic too. Short segments let compaction keep either small enough to read at each start. */
    static TopicPlan control(int partitions) {
        return compacted(partitions, false, Map.of(SEGMENT_MS_CONFIG, millis(Duration.ofMinutes(10))), Map.of());
    }

    static TopicPlan parked(int partitions) {
        return compacted(partitions, false, ErasureDeadline.COMPACTED, Map.of());
    }

    static TopicPlan changes(int partitions) {
        return new TopicPlan(partitions, false, Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE), Map.of());
    }

    /** Readers that lag by less than a day see every row event. */
    static TopicPlan rows(int partitions, Duration deleteRetention) {
        return compacted(
                partitions,
                true,
                Map.of(
                        DELETE_RETENTION_MS_CONFIG,
                        Long.toString(FillingMark.VALUE),
                        MIN_COMPACTION_LAG_MS_CONFIG,
                        millis(Duration.ofDays(1)),
                        TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG,
                        millis(ErasureDeadline.PERIOD)),
                Map.of(DELETE_RETENTION_MS_CONFIG, deleteRetention.toMillis()));
    }

    /** Values are checked against their limit before they are stored, so the topic's own is as high as can be. */
    static Map<String, String> changelog(Duration deleteRetention) {
        Map<String, String> config = new HashMap<>(parked(0).first);
        config.put(MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Integer.MAX_VALUE));
        config.put(DELETE_RETENTION_MS_CONFIG, millis(deleteRetention));
        return config;
    }

    private static TopicPlan compacted(
            int partitions, boolean isRows, Map<String, String> more, Map<String, Long> least) {
        Map<String, String> first = new HashMap<>(more);
        first.put(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT);

        return new TopicPlan(partitions, isRows, first, least);
    }

    /** Makes the topic, or corrects it. */
    TopicState ensure(TopicAdmin admin, String topic) {
        if (admin.describe(topic).isEmpty()) {
            Map<String, String> config = new HashMap<>(first);
            config.put(MAX_MESSAGE_BYTES_CONFIG, Integer.toString(KafkaClients.maxMessageBytes(admin.settings())));
            admin.create(topic, partitions, config);
        }
        return TopicAdmin.oncePropagated(topic, () -> {
            // The settings are read before the count, and written after it: who finds them correct has the final count.
            Config actual = admin.config(topic);
            return admin.describe(topic).flatMap(state -> {
                correct(admin, topic, actual, state.partitions());
                MinInSyncReplicas.raise(admin, topic, state);
                if (CLEANUP_POLICY_DELETE.equals(first.get(CLEANUP_POLICY_CONFIG))) {
                    // The reconciler does this for the compacted topics.
                    ErasureDeadline.limit(admin, topic);
                }
                return admin.describe(topic);
            });
        });
    }

    private void correct(TopicAdmin admin, String topic, Config actual, int count) {
        String policy = Objects.requireNonNull(first.get(CLEANUP_POLICY_CONFIG));
        ConfigEntry present = actual.get(CLEANUP_POLICY_CONFIG);
        boolean isCompacted = policy.equals(CLEANUP_POLICY_COMPACT);
        boolean isWrong = present != null && !present.value().equals(policy);
        // As a broker makes it for a client that asks: none of its settings is its own.
        boolean isBare = isWrong
                && actual.entries().stream()
                        .noneMatch(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
        // Writers name the partition, so more of them move no key. But a compacted topic in use keeps its count.
        if (count < partitions && (isBare || !isCompacted)) {
            grow(admin, topic, count);
        }
        Map<String, String> changes = new HashMap<>();
        if (isWrong) {
            if (isCompacted && !isRows && !isBare && TopicOffsets.logStart(admin, topic, count) > 0) {
                throw new SetupException("Topic " + topic + " has lost records under cleanup.policy=" + present.value()
                        + ". Delete it, and it is made and filled again.");
            }
            LOG.warn("Changing the cleanup.policy of {} from {} to {}", topic, present.value(), policy);
            changes.putAll(isBare ? first : Map.of(CLEANUP_POLICY_CONFIG, policy));
        }
        least.forEach((name, minimum) -> {
            ConfigEntry entry = actual.get(name);
            if (entry != null && Long.parseLong(entry.value()) < minimum) {
                changes.putIfAbsent(name, minimum.toString());
            }
        });
        admin.setNearest(topic, changes);
    }

    private void grow(TopicAdmin admin, String topic, int count) {
        LOG.warn("Raising the partition count of {} from {} to {}", topic, count, partitions);
        try {
            admin.grow(topic, partitions);
        } catch (SetupException e) {
            if (!isRows) {
                throw e;
            }
            LOG.warn("{} It keeps its count.", e.getMessage());
        }
    }

    private static String millis(Duration duration) {
        return Long.toString(duration.toMillis());
    }
}
