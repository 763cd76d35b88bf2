package io.tailrace.it;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Runs in a broker, and refuses what the manuals of MSK Serverless and Confluent Cloud say that those refuse. */
public final class ManagedPolicy implements CreateTopicPolicy, AlterConfigPolicy {
    static final int MOST_BYTES = 8_388_608;
    private static final Set<String> FIXED = Set.of("segment.ms", "delete.retention.ms", "min.compaction.lag.ms");

    @Override
    public void validate(CreateTopicPolicy.RequestMetadata request) {
        check(request.configs());
    }

    @Override
    public void validate(AlterConfigPolicy.RequestMetadata request) {
        check(request.configs());
    }

    private static void check(Map<String, String> settings) {
        settings.forEach((name, value) -> {
            if (FIXED.contains(name) || (name.equals("max.message.bytes") && Long.parseLong(value) > MOST_BYTES)) {
                throw new PolicyViolationException(name + " cannot be " + value);
            }
        });
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
