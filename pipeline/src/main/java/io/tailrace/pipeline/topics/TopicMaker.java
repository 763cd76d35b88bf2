package io.tailrace.pipeline.topics;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

import io.tailrace.pipeline.policy.TopicPolicy;
import io.tailrace.support.errors.TailraceException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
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

    /** Returns false if the name is taken. */
    boolean make(Map<String, String> wanted) {
        try {
            Optional<Short> given =
                    Optional.of(admin.settings().replicationFactor()).filter(factor -> factor > 0);
            AtomicReference<CreateTopicsResult> accepted = new AtomicReference<>();
            Map<String, String> config =
                    TopicPolicy.negotiate(topic, wanted, settings -> accepted.set(request(given, settings, true)));
            createDurably(given, config, requireNonNull(accepted.get()));
            return true;
        } catch (TailraceException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Kafka is asked for the most replicas first, since it also counts the brokers that are down.
     *
     * @param trial tells what the broker would give the topic by itself
     */
    private void createDurably(Optional<Short> given, Map<String, String> config, CreateTopicsResult trial) {
        int usual = told(trial.replicationFactor(topic)).orElse(1);
        boolean isOneEnough = told(trial.config(topic))
                .map(all -> all.get(MIN_IN_SYNC_REPLICAS_CONFIG))
                .map(ConfigEntry::value)
                .equals(Optional.of("1"));
        for (short factor = DURABLE; given.isEmpty() && factor > usual; factor--) {
            try {
                create(Optional.of(factor), config, isOneEnough && factor == DURABLE);
                return;
            } catch (TailraceException e) {
                if (!(e.getCause() instanceof InvalidReplicationFactorException) && !TopicPolicy.isRefusal(e)) {
                    throw e;
                }
            }
        }
        create(given, config, isOneEnough && usual >= DURABLE);
    }

    /** {@link MinInSyncReplicas} would come after the first writes, and needs a permission more. */
    private void create(Optional<Short> factor, Map<String, String> config, boolean needsTwoInSync) {
        if (needsTwoInSync) {
            Map<String, String> safer = new HashMap<>(config);
            safer.put(MIN_IN_SYNC_REPLICAS_CONFIG, "2");
            try {
                request(factor, safer, false);
                return;
            } catch (TailraceException e) {
                if (!TopicPolicy.isRefusal(e)) {
                    throw e;
                }
            }
        }
        request(factor, config, false);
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
