package io.tailrace.topic;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Makes the topics of a prefix, and checks those that exist. Any number of processes may do so at once.
 *
 * <p>Methods throw {@link KafkaUnavailableException} when asking again may help, and a plain {@link SetupException}
 * when the operator must act. Each call asks the brokers: callers remember what they have ensured.
 */
public final class Topics implements AutoCloseable {
    /** Readers that lag by less than this see every row event. */
    private static final Duration COMPACTION_LAG = Duration.ofHours(24);

    private static final Duration CONTROL_SEGMENT = Duration.ofMinutes(10);
    private static final List<String> MINIMUMS = List.of(MAX_MESSAGE_BYTES_CONFIG, DELETE_RETENTION_MS_CONFIG);
    private static final int PROPAGATION_TRIES = 100;
    private static final long PROPAGATION_PAUSE_MILLIS = 50;

    private final PipelineSettings settings;
    private final TopicNames names;
    private final Admin admin;
    private final int partitions;

    private Topics(PipelineSettings settings, Admin admin) {
        this.settings = settings;
        this.names = new TopicNames(settings.topicPrefix());
        this.admin = admin;
        this.partitions = ensure(
                names.control(),
                settings.topicPartitions(),
                Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT, SEGMENT_MS_CONFIG, millis(CONTROL_SEGMENT)));
    }

    /** Connects, ensures the control and parked topics, and checks the partition count of every change topic. */
    public static Topics open(PipelineSettings settings) {
        Admin admin = KafkaClients.admin(settings);
        try {
            Topics topics = new Topics(settings, admin);
            topics.ensureAligned(topics.names.parked(), Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT));
            topics.checkChangeTopics();
            return topics;
        } catch (RuntimeException e) {
            admin.close(Duration.ZERO);
            throw e;
        }
    }

    /** Whether the prefix has been used. It makes no topic. */
    public static boolean exist(PipelineSettings settings) {
        try (Admin admin = KafkaClients.admin(settings)) {
            Set<String> all = KafkaClients.await(
                    settings, "list the topics", admin.listTopics().names());
            return all.contains(new TopicNames(settings.topicPrefix()).control());
        }
    }

    public TopicNames names() {
        return names;
    }

    /** The control topic's partition count, which the change topics and the parked topic share. */
    public int partitions() {
        return partitions;
    }

    /** Ensures a table's change topic and returns its name. */
    public String ensureChangeTopic(String keyspace, String table) {
        String topic =
                ensureAligned(names.changes(keyspace, table), Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE));
        // Waits for every leader. If a new one refuses a first batch and takes the second, the first is stuck.
        oncePropagated(() -> offsets().ends(topic).size());
        return topic;
    }

    /**
     * Ensures a table's row topic, which keeps tombstones at least this long. Returns its partition count, which stays what it
     * was when that of the prefix changes: compaction needs a key in one partition.
     */
    public int ensureRowTopic(String keyspace, String table, Duration deleteRetention) {
        return ensure(
                names.rows(keyspace, table),
                partitions,
                Map.of(
                        CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT,
                        DELETE_RETENTION_MS_CONFIG, millis(deleteRetention),
                        MIN_COMPACTION_LAG_MS_CONFIG, millis(COMPACTION_LAG)));
    }

    public Offsets offsets() {
        return new Offsets(this, admin);
    }

    PipelineSettings settings() {
        return settings;
    }

    List<String> changeTopics() {
        return await("list the topics", admin.listTopics().names()).stream()
                .filter(names.changePattern().asMatchPredicate())
                .toList();
    }

    int partitionsOf(String topic) {
        return Objects.requireNonNull(await(
                                "describe topic " + topic,
                                admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions()
                .size();
    }

    private void checkChangeTopics() {
        await("describe the change topics", admin.describeTopics(changeTopics()).allTopicNames())
                .forEach(
                        (name, topic) -> requireAligned(name, topic.partitions().size()));
    }

    private String ensureAligned(String topic, Map<String, String> config) {
        requireAligned(topic, ensure(topic, partitions, config));
        return topic;
    }

    /** Upholds <b>Local</b>: under another count, a Cassandra partition's changes would part from its state. */
    private void requireAligned(String topic, int count) {
        if (count != partitions) {
            throw new SetupException(
                    "Topic " + topic + " has " + count + " partitions and " + names.control() + " has " + partitions
                            + ", and they must be equal. If the topic is empty, delete it; otherwise follow \"Changing the partition count\" in docs/snapshots.md.");
        }
    }

    /** Returns the partition count that the topic really has. */
    private int ensure(String topic, int count, Map<String, String> kind) {
        Map<String, String> config = new HashMap<>(kind);
        config.put(MAX_MESSAGE_BYTES_CONFIG, Integer.toString(KafkaClients.maxMessageBytes(settings)));
        try {
            return check(topic, config);
        } catch (KafkaUnavailableException e) {
            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                throw e;
            }
        }
        NewTopic wanted = new NewTopic(
                topic,
                Optional.of(count),
                Optional.of(settings.replicationFactor()).filter(factor -> factor > 0));
        try {
            await(
                    "create topic " + topic,
                    admin.createTopics(List.of(wanted.configs(config))).all());
        } catch (SetupException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
        return oncePropagated(() -> check(topic, config));
    }

    private int check(String topic, Map<String, String> wanted) {
        String action = "describe topic " + topic;
        int count = partitionsOf(topic);
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config actual = Objects.requireNonNull(
                await(action, admin.describeConfigs(List.of(resource)).all()).get(resource));
        ConfigEntry policy = actual.get(CLEANUP_POLICY_CONFIG);
        if (policy != null && !policy.value().equals(wanted.get(CLEANUP_POLICY_CONFIG))) {
            throw new SetupException("Topic " + topic + " has cleanup.policy=" + policy.value()
                    + ", which would lose records. Set it to " + wanted.get(CLEANUP_POLICY_CONFIG) + ".");
        }
        List<AlterConfigOp> raises = new ArrayList<>();
        for (String name : MINIMUMS) {
            String minimum = wanted.get(name);
            ConfigEntry entry = actual.get(name);
            if (minimum != null && entry != null && Long.parseLong(entry.value()) < Long.parseLong(minimum)) {
                raises.add(new AlterConfigOp(new ConfigEntry(name, minimum), AlterConfigOp.OpType.SET));
            }
        }
        if (!raises.isEmpty()) {
            await(
                    "raise " + raises.get(0).configEntry().name() + " of topic " + topic,
                    admin.incrementalAlterConfigs(Map.of(resource, raises)).all());
        }
        return count;
    }

    /** Brokers learn of a new topic a moment after the controller has made it. */
    private static int oncePropagated(Supplier<Integer> request) {
        for (int tries = 1; ; tries++) {
            try {
                return request.get();
            } catch (KafkaUnavailableException e) {
                if (tries == PROPAGATION_TRIES || !(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
            try {
                Thread.sleep(PROPAGATION_PAUSE_MILLIS);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
    }

    <T> T await(String action, KafkaFuture<T> answer) {
        return KafkaClients.await(settings, action, answer);
    }

    private static String millis(Duration duration) {
        return Long.toString(duration.toMillis());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
