package io.tailrace.admin.status;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.TopicOffsets;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks Kafka about one prefix, and unlike {@code Topics} makes and changes nothing. Failures are SetupExceptions. */
public final class KafkaView implements AutoCloseable {
    private final PipelineSettings settings;
    private final TopicNames names;
    private final Admin admin;
    private final Map<String, TopicDescription> topics = new TreeMap<>();
    private final Set<String> otherTopics = new TreeSet<>();

    public KafkaView(PipelineSettings settings) {
        this.settings = settings;
        this.admin = KafkaClients.admin(settings);
        try {
            otherTopics.addAll(await("list the topics", admin.listTopics().names()));
            this.names = new TopicNames(settings.topicPrefix()).among(otherTopics);
            List<String> ours = otherTopics.stream().filter(this::isOurs).toList();
            otherTopics.removeIf(names::isRows);
            admin.describeTopics(ours, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                    .topicNameValues()
                    .forEach((name, answer) ->
                            ifExists("describe topic " + name, answer).ifPresent(topic -> topics.put(name, topic)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private boolean isOurs(String topic) {
        return topic.equals(names.control())
                || topic.equals(names.parked())
                || names.isRows(topic)
                || names.changePattern().matcher(topic).matches();
    }

    public TopicNames names() {
        return names;
    }

    /** The control, parked, change and row topics that there were at the start. */
    public Set<String> topics() {
        return topics.keySet();
    }

    public boolean isRepartitioning() {
        return otherTopics.contains(names.repartition());
    }

    /** All that this client can see, but for the prefix's row topics. */
    Set<String> otherTopics() {
        return otherTopics;
    }

    public Collection<TopicDescription> descriptions() {
        return topics.values();
    }

    public void requireControlTopic() {
        if (!topics.containsKey(names.control())) {
            throw new SetupException("There is no topic " + names.control() + ", or this client may not see it. Check "
                    + PipelineSettings.TOPIC_PREFIX + ", or start an agent first.");
        }
    }

    /** Where the committed records of these topics end. A partition with no leader is left out. */
    public Map<TopicPartition, Long> ends(Collection<String> wanted) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        wanted.stream()
                .map(topics::get)
                .filter(Objects::nonNull)
                .forEach(topic -> topic.partitions().stream()
                        .filter(partition -> partition.leader() != null
                                && !partition.leader().isEmpty())
                        .forEach(partition -> request.put(
                                new TopicPartition(topic.name(), partition.partition()), OffsetSpec.latest())));
        Map<TopicPartition, Long> ends = new HashMap<>();
        await(
                        "list offsets",
                        admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                                .all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    Map<TopicPartition, Long> committed(String group) {
        return TopicOffsets.committed(settings, admin, group);
    }

    /** What a sink says of each topic, over all of its partitions. */
    Map<String, SinkNote> notes(String group) {
        Map<String, SinkNote> notes = new HashMap<>();
        await(
                        "list the offsets of " + group,
                        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, offset) -> {
                    if (offset != null) {
                        notes.merge(partition.topic(), SinkNote.parse(offset.metadata()), KafkaView::together);
                    }
                });
        return notes;
    }

    private static SinkNote together(SinkNote one, SinkNote other) {
        return new SinkNote(
                one.setAside() + other.setAside(),
                one.setAside() > 0 ? one.setAsideReason() : other.setAsideReason(),
                one.blocked().isEmpty() ? other.blocked() : one.blocked(),
                one.replaying().isEmpty() ? other.replaying() : one.replaying());
    }

    Set<String> groups() {
        return new TreeSet<>(await("list the groups", admin.listGroups().all()).stream()
                .filter(group -> group.protocol().equals("consumer") || group.isSimpleConsumerGroup())
                .map(GroupListing::groupId)
                .toList());
    }

    Optional<ConsumerGroupDescription> group(String id) {
        return ifExists(
                        "describe group " + id,
                        admin.describeConsumerGroups(List.of(id)).all())
                .map(groups -> groups.get(id));
    }

    public Admin admin() {
        return admin;
    }

    public <T> T await(String action, KafkaFuture<T> answer) {
        return KafkaClients.await(settings, action, answer);
    }

    /** Empty if the topic or the group that was asked about is not there. */
    public <T> Optional<T> ifExists(String action, KafkaFuture<T> answer) {
        try {
            return Optional.of(await(action, answer));
        } catch (TailraceException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException
                    || e.getCause() instanceof GroupIdNotFoundException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
