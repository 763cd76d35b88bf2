package io.tailrace.pipeline.topics;

import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

import io.tailrace.pipeline.policy.TopicPolicy;
import io.tailrace.support.errors.TailraceException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Makes one topic, as durable as the cluster allows. Kafka's own default is a single replica, however many brokers there are. */
record TopicMaker(TopicAdmin admin, String topic, int partitions) {
    private static final short DURABLE = 3;

    /** Does nothing if another process is first. */
    void make(Map<String, String> wanted) {
        try {
            Optional<Short> given =
                    Optional.of(admin.settings().replicationFactor()).filter(factor -> factor > 0);
            Map<String, String> config =
                    new HashMap<>(TopicPolicy.negotiate(topic, wanted, settings -> request(given, settings, true)));
            Optional<Short> factor = given.isPresent() ? given : mostReplicas(config);
            if (wouldBeHeldByOneBroker(factor, config)) {
                config.put(MIN_IN_SYNC_REPLICAS_CONFIG, "2");
            }
            request(factor, TopicPolicy.negotiate(topic, config, settings -> request(factor, settings, true)), false);
        } catch (TailraceException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /** Empty for the broker's default. Kafka is asked, since it also counts the brokers that are down. */
    private Optional<Short> mostReplicas(Map<String, String> config) {
        int usual = told(request(Optional.empty(), config, true).replicationFactor(topic))
                .orElse(1);
        for (short factor = DURABLE; factor > usual; factor--) {
            try {
                request(Optional.of(factor), config, true);
                return Optional.of(factor);
            } catch (TailraceException e) {
                if (!(e.getCause() instanceof InvalidReplicationFactorException) && !TopicPolicy.isRefusal(e)) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    /** {@link MinInSyncReplicas} would come after the first writes, and needs a permission more. */
    private boolean wouldBeHeldByOneBroker(Optional<Short> factor, Map<String, String> config) {
        CreateTopicsResult trial = request(factor, config, true);
        return told(trial.replicationFactor(topic)).orElse(1) >= DURABLE
                && told(trial.config(topic))
                        .map(all -> all.get(MIN_IN_SYNC_REPLICAS_CONFIG))
                        .map(ConfigEntry::value)
                        .equals(Optional.of("1"));
    }

    /** Empty for a client that may not see the topic's settings. */
    private <T> Optional<T> told(KafkaFuture<T> answer) {
        try {
            return Optional.of(admin.await("describe topic " + topic, answer));
        } catch (TailraceException e) {
            if (e.getCause() instanceof TopicAuthorizationException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private CreateTopicsResult request(Optional<Short> factor, Map<String, String> config, boolean isTrial) {
        CreateTopicsResult result = admin.client()
                .createTopics(
                        List.of(new NewTopic(topic, Optional.of(partitions), factor).configs(config)),
                        new CreateTopicsOptions().validateOnly(isTrial));
        admin.await("create topic " + topic, result.all());
        return result;
    }
}
