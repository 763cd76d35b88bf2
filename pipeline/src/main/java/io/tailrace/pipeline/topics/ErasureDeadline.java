package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds how long a topic keeps the values of a deleted row. By default Kafka gives compaction no deadline. */
public final class ErasureDeadline {
    public static final Duration PERIOD = Duration.ofDays(7);

    /** For a new compacted topic. */
    public static final Map<String, String> COMPACTED =
            Map.of(MAX_COMPACTION_LAG_MS_CONFIG, Long.toString(PERIOD.toMillis()));

    private static final Logger LOG = LoggerFactory.getLogger(ErasureDeadline.class);

    private ErasureDeadline() {}

    /**
     * Lowers the settings that the topic takes from the broker, and keeps those that it has of its own.
     *
     * @return the deadline of its compaction; empty if it has none
     */
    public static Optional<Duration> limit(TopicAdmin admin, String topic) {
        try {
            Config config = admin.config(topic);
            ConfigEntry policy = config.get(CLEANUP_POLICY_CONFIG);
            boolean isCompacted = policy != null && policy.value().contains(CLEANUP_POLICY_COMPACT);
            // Kafka refuses a deadline that is below the least lag.
            long most = Math.max(PERIOD.toMillis(), isCompacted ? millis(config, MIN_COMPACTION_LAG_MS_CONFIG) : 0);
            Map<String, String> changes = new HashMap<>();
            for (String name : isCompacted
                    ? List.of(MAX_COMPACTION_LAG_MS_CONFIG)
                    : List.of(RETENTION_MS_CONFIG, SEGMENT_MS_CONFIG)) {
                if (millis(config, name) > most
                        && config.get(name).source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
                    changes.put(name, Long.toString(most));
                }
            }
            if (!changes.isEmpty()) {
                admin.set(topic, changes);
            }
            long lag = changes.isEmpty() ? millis(config, MAX_COMPACTION_LAG_MS_CONFIG) : most;
            return isCompacted && lag > 0 && lag < Long.MAX_VALUE
                    ? Optional.of(Duration.ofMillis(lag))
                    : Optional.empty();
        } catch (SetupException e) {
            // A service that closes its clients interrupts the caller first.
            if (!Thread.currentThread().isInterrupted()) {
                LOG.warn("The values of deleted rows may stay in {} with no deadline. {}", topic, e.getMessage());
            }
            return Optional.empty();
        }
    }

    /** 0 if the broker does not say. */
    private static long millis(Config config, String name) {
        ConfigEntry entry = config.get(name);
        long value = entry == null || entry.value() == null ? 0 : Long.parseLong(entry.value());
        return value < 0 ? Long.MAX_VALUE : value;
    }
}
