package io.tailrace.pipeline.topics;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.policy.TopicPolicy;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.LoggerFactory;

/** Requests about topics that are safe to repeat, and to make from several processes at once. They throw as {@link Topics} does. */
public record TopicAdmin(PipelineSettings settings, Admin client) implements AutoCloseable {
    private static final int PROPAGATION_TRIES = 100;
    private static final Duration PROPAGATION_PAUSE = Duration.ofMillis(50);

    public static TopicAdmin connect(PipelineSettings settings) {
        return new TopicAdmin(settings, KafkaClients.admin(settings));
    }

    public Set<String> list() {
        return await("list the topics", client.listTopics().names());
    }

    /** Leaves out those that do not exist. */
    public Map<String, TopicState> describe(Collection<String> topics) {
        Map<String, TopicState> states = new HashMap<>();
        client.describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .topicNameValues()
                .forEach((topic, answer) -> {
                    try {
                        states.put(topic, TopicState.of(await("describe topic " + topic, answer)));
                    } catch (TailraceException e) {
                        if (e.getCause() instanceof TopicAuthorizationException) {
                            states.put(topic, TopicState.HIDDEN);
                        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                            throw e;
                        }
                    }
                });
        return states;
    }

    public Optional<TopicState> describe(String topic) {
        return Optional.ofNullable(describe(List.of(topic)).get(topic));
    }

    Config config(String topic) {
        return requireNonNull(await(
                        "describe topic " + topic,
                        client.describeConfigs(List.of(resource(topic))).all())
                .get(resource(topic)));
    }

    /** Does nothing if another process is first. With ZooKeeper, a deleted topic keeps its name for a while after brokers have lost it. */
    public void create(String topic, int partitions, Map<String, String> config) {
        TopicMaker maker = new TopicMaker(this, topic, partitions);
        oncePropagated(
                topic,
                () -> Optional.of(topic)
                        .filter(name -> maker.make(config) || describe(name).isPresent()));
    }

    void grow(String topic, int partitions) {
        tolerate(
                InvalidPartitionsException.class,
                "give topic " + topic + " " + partitions + " partitions",
                client.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                        .all());
        oncePropagated(topic, () -> describe(topic).filter(state -> state.partitions() >= partitions));
    }

    /** Returns what the broker's policy has let it set. */
    Map<String, String> setNearest(String topic, Map<String, String> wanted) {
        Map<String, String> granted = TopicPolicy.negotiate(topic, wanted, config -> alter(topic, config, true));
        set(topic, granted);
        return granted;
    }

    /** Raises {@code max.message.bytes} as far as the broker and this client's permissions allow, and returns what it then is. */
    int widen(String topic, int wanted) {
        int present = maxMessageBytes(oncePropagated(topic, () -> Optional.of(config(topic))));
        if (present >= wanted) {
            return present;
        }
        try {
            String name = TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
            Map<String, String> granted = TopicPolicy.negotiate(
                    topic, Map.of(name, Integer.toString(wanted)), config -> alter(topic, config, true));
            int most = Integer.parseInt(granted.getOrDefault(name, "0"));
            if (most > present) {
                set(topic, granted);
            }
            return Math.max(most, present);
        } catch (SetupException e) {
            LoggerFactory.getLogger(Topics.class)
                    .debug("{} keeps its limit of {} bytes: {}", topic, present, e.getMessage());
            return present;
        }
    }

    /** Unlimited where the broker does not say. */
    static int maxMessageBytes(Config topic) {
        ConfigEntry entry = topic.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
        return entry == null ? Integer.MAX_VALUE : Integer.parseInt(entry.value());
    }

    void set(String topic, Map<String, String> config) {
        alter(topic, config, false);
    }

    private void alter(String topic, Map<String, String> config, boolean isTrial) {
        if (config.isEmpty()) {
            return;
        }
        List<AlterConfigOp> changes = config.entrySet().stream()
                .map(entry ->
                        new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        await(
                "set " + config + " on topic " + topic,
                client.incrementalAlterConfigs(
                                Map.of(resource(topic), changes), new AlterConfigsOptions().validateOnly(isTrial))
                        .all());
    }

    public void delete(Collection<String> topics) {
        client.deleteTopics(topics)
                .topicNameValues()
                .forEach((topic, answer) ->
                        tolerate(UnknownTopicOrPartitionException.class, "delete topic " + topic, answer));
    }

    /** Brokers learn of a change a moment after the controller has made it. */
    static <T> T oncePropagated(String topic, Supplier<Optional<T>> request) {
        for (int tries = 0; tries < PROPAGATION_TRIES; tries++) {
            try {
                Optional<T> answer = request.get();
                if (answer.isPresent()) {
                    return answer.get();
                }
            } catch (KafkaUnavailableException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
            LockSupport.parkNanos(PROPAGATION_PAUSE.toNanos());
        }
        throw new KafkaUnavailableException("Kafka's brokers do not have topic " + topic + " ready.");
    }

    public <T> T await(String action, KafkaFuture<T> answer) {
        return KafkaClients.await(settings, action, answer);
    }

    public void tolerate(Class<? extends Exception> harmless, String action, KafkaFuture<?> answer) {
        try {
            await(action, answer);
        } catch (TailraceException e) {
            if (!harmless.isInstance(e.getCause())) {
                throw e;
            }
        }
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    @Override
    public void close() {
        client.close(Duration.ZERO);
    }
}
