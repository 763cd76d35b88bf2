package io.tailrace.pipeline.publish;

import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * Topics that Kafka has lately refused a write to. Their tables stop for a while, so that other tables flow. It outlives
 * the producer that met the refusal.
 */
public final class ForbiddenTopics {
    private static final Duration REMEMBERED = Duration.ofSeconds(20);

    private final InstantSource clock;
    private final Map<String, Long> refusedAt = new HashMap<>();

    public ForbiddenTopics(InstantSource clock) {
        this.clock = clock;
    }

    /** Takes in a failure of an {@link Outbox}, whatever its cause. */
    public void note(Exception failure) {
        if (failure.getCause() instanceof TopicAuthorizationException refusal) {
            refusal.unauthorizedTopics().forEach(topic -> refusedAt.put(topic, clock.millis()));
        }
    }

    boolean contains(String topic) {
        Long at = refusedAt.get(topic);
        return at != null && !Interval.hasElapsed(REMEMBERED, at, clock.millis());
    }
}
