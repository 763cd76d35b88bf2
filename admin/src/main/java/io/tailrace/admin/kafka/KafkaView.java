package io.tailrace.admin.kafka;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** One prefix's topics, as they were when this was opened. Unlike {@code Topics}, it creates and changes nothing. */
public final class KafkaView implements AutoCloseable {
    private final TopicAdmin admin;
    private final TopicNames names;
    private final Set<String> visible;
    private final Map<String, TopicDescription> topics = new TreeMap<>();

    public KafkaView(PipelineSettings settings) {
        admin = TopicAdmin.connect(settings);
        try {
            visible = admin.list();
            names = new TopicNames(settings.topicPrefix()).among(visible);
            List<String> ours = visible.stream().filter(this::isOurs).toList();
            admin.client()
                    .describeTopics(ours, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                    .topicNameValues()
                    .forEach((name, answer) -> ifExists(admin, "describe topic " + name, answer)
                            .ifPresent(topic -> topics.put(name, topic)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean isOurs(String topic) {
        return topic.equals(names.control())
                || topic.equals(names.parked())
                || topic.equals(names.watermarks())
                || names.isOfATable(topic);
    }

    public TopicAdmin admin() {
        return admin;
    }

    public TopicNames names() {
        return names;
    }

    /** The control, parked, watermark, change and row topics, by name. */
    public Map<String, TopicDescription> topics() {
        return topics;
    }

    /** The control topic's partition count, or 0 if there is no such topic. */
    public int partitions() {
        TopicDescription control = topics.get(names.control());
        return control == null ? 0 : control.partitions().size();
    }

    public boolean isRepartitioning() {
        return visible.contains(names.repartition());
    }

    /** Whether a row topic lacks rows: it is missing, or is marked as {@linkplain FillingMark being filled} at this moment. */
    public boolean isFilling(String rowTopic) {
        if (!topics.containsKey(rowTopic)) {
            return true;
        }
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, rowTopic);
        return ifExists(
                        admin,
                        "describe topic " + rowTopic,
                        admin.client().describeConfigs(List.of(topic)).all())
                .map(configs -> configs.get(topic))
                .map(FillingMark::isIn)
                .orElse(true);
    }

    /** All that this client can see, except the prefix's row topics. */
    public List<String> otherTopics() {
        return visible.stream().filter(topic -> !names.isRows(topic)).toList();
    }

    public void requireControlTopic() {
        if (partitions() == 0) {
            throw new SetupException("There is no topic " + names.control() + ", or this client may not see it. Check "
                    + PipelineSettings.TOPIC_PREFIX + ", or start an agent first.");
        }
    }

    /** Where the committed records of these topics end. A partition with no leader is left out. */
    public Map<TopicPartition, Long> ends(Predicate<String> isWanted) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        topics.forEach((name, topic) -> topic.partitions().stream()
                .filter(partition -> isWanted.test(name) && hasLeader(partition))
                .forEach(partition ->
                        request.put(new TopicPartition(name, partition.partition()), OffsetSpec.latest())));
        var answer = admin.client().listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.await("list offsets", answer.all()).forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    public static boolean hasLeader(TopicPartitionInfo partition) {
        return partition.leader() != null && !partition.leader().isEmpty();
    }

    /** Empty if the topic or the group that was asked about is not there. */
    public static <T> Optional<T> ifExists(TopicAdmin admin, String action, KafkaFuture<T> answer) {
        try {
            return Optional.of(admin.await(action, answer));
        } catch (TailraceException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException
                    || e.getCause() instanceof GroupIdNotFoundException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A Kafka client's failure, for the user. The action follows "Cannot". */
    public static TailraceException failure(String action, Exception cause) {
        return KafkaErrors.of(cause)
                .map(TailraceException.class::cast)
                .orElseGet(() -> new UnavailableException(
                        "Cannot " + action + " (" + cause.getMessage() + "). Check the brokers, and try again.",
                        cause));
    }

    @Override
    public void close() {
        admin.close();
    }
}
