package io.tailrace.pipeline.policy;

import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;

/**
 * Marks a row topic that lacks rows yet, by {@link #VALUE} in its {@code delete.retention.ms}. Where the broker refuses
 * that, it is in {@code retention.ms}, which a compacted topic has no other use for.
 */
public final class FillingMark {
    /** Kafka adds it to the time, so it is not the greatest. */
    public static final long VALUE = 1L << 62;

    public static final Map<String, String> SET = Map.of(DELETE_RETENTION_MS_CONFIG, Long.toString(VALUE));

    private FillingMark() {}

    static boolean isValue(String value) {
        return Long.toString(VALUE).equals(value);
    }

    public static boolean isIn(Config topic) {
        return isIn(topic, DELETE_RETENTION_MS_CONFIG) || isIn(topic, RETENTION_MS_CONFIG);
    }

    private static boolean isIn(Config topic, String name) {
        return topic.get(name) != null && isValue(topic.get(name).value());
    }

    /** The change that takes it off. */
    public static Map<String, String> cleared(Config topic, Duration deleteRetention) {
        return isIn(topic, RETENTION_MS_CONFIG)
                ? Map.of(RETENTION_MS_CONFIG, "-1")
                : Map.of(DELETE_RETENTION_MS_CONFIG, Long.toString(deleteRetention.toMillis()));
    }
}
