package io.tailrace.agent.publish;

import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Topics that Kafka has lately refused a write to. Their tables stop for a while, so that other tables flow. */
public final class ForbiddenTopics {
    private static final Duration REMEMBERED = Duration.ofSeconds(20);

    private final InstantSource clock;
    private final Map<String, Long> until = new HashMap<>();

    public ForbiddenTopics(InstantSource clock) {
        this.clock = clock;
    }

    public void add(Set<String> topics) {
        topics.forEach(topic -> until.put(topic, clock.millis() + REMEMBERED.toMillis()));
    }

    boolean contains(String topic) {
        return clock.millis() < until.getOrDefault(topic, 0L);
    }
}
