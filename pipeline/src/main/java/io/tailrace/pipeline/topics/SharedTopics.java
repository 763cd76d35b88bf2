package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;

import io.tailrace.support.errors.SetupException;
import java.util.Optional;
import org.apache.kafka.clients.admin.ConfigEntry;

/** The control and parked topics. Each is the other's witness of the prefix's partition count. */
public final class SharedTopics {
    private SharedTopics() {}

    /**
     * Ensures both, and returns the control topic.
     *
     * @param partitions counts only where neither is in use yet
     */
    public static TopicState ensure(TopicAdmin admin, TopicNames names, int partitions) {
        Optional<Integer> witnessed = admin.describe(names.parked())
                .filter(parked -> isCompacted(admin, names.parked()))
                .map(TopicState::partitions);
        TopicState control = TopicPlan.control(witnessed.orElse(partitions)).ensure(admin, names.control());
        int parked = TopicPlan.parked(control.partitions())
                .ensure(admin, names.parked())
                .partitions();
        // Upholds Local: under another count, a Cassandra partition's changes would part from its state.
        if (parked < control.partitions()) {
            throw new SetupException("Topic " + names.control() + " has " + control.partitions() + " partitions and "
                    + names.parked() + " has " + parked + ", so the count was changed by hand. Run tailrace repartition"
                    + " --partitions " + control.partitions() + ".");
        }
        return control;
    }

    private static boolean isCompacted(TopicAdmin admin, String topic) {
        ConfigEntry policy = TopicAdmin.oncePropagated(topic, () -> Optional.of(admin.config(topic)))
                .get(CLEANUP_POLICY_CONFIG);
        return policy != null && policy.value().equals(CLEANUP_POLICY_COMPACT);
    }
}
