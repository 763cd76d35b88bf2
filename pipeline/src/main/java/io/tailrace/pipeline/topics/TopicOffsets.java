package io.tailrace.pipeline.topics;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Asks Kafka where topics begin and end. Methods throw as those of {@link Topics} do. */
public final class TopicOffsets {
    private final Topics topics;
    private final TopicAdmin admin;

    TopicOffsets(Topics topics) {
        this.topics = topics;
        this.admin = topics.admin();
    }

    /** By partition. */
    public List<Long> ends(String topic) {
        int count = requireNonNull(admin.await(
                                "describe topic " + topic,
                                admin.client().describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions()
                .size();
        List<TopicPartition> partitions = partitions(topic, count);
        Map<TopicPartition, Long> ends = list(admin, partitions, OffsetSpec.latest());
        return partitions.stream()
                .map(partition -> requireNonNull(ends.get(partition)))
                .toList();
    }

    /** Where each topic ends in one partition. It does not wait, and a topic that is missing or denied fails alone. */
    public Map<String, Future<Long>> endsLater(Set<String> names, int partition) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        names.forEach(name -> request.put(new TopicPartition(name, partition), OffsetSpec.latest()));
        ListOffsetsResult answers = admin.client().listOffsets(request);
        Map<String, Future<Long>> ends = new HashMap<>();
        request.keySet()
                .forEach(where ->
                        ends.put(where.topic(), answers.partitionResult(where).thenApply(end -> end.offset())));
        return ends;
    }

    /** The first offset in one partition of each change topic that has it and can be read. It needs {@link TopicWatch#findAll}. */
    public Map<String, Long> beginningsOfChanges(int partition) {
        List<TopicPartition> partitions = topics.watch().look().entrySet().stream()
                .filter(topic -> topic.getValue().mayRead()
                        && topic.getValue().partitions() > partition
                        && topics.names().isChanges(topic.getKey()))
                .map(topic -> new TopicPartition(topic.getKey(), partition))
                .toList();
        Map<String, Long> offsets = new HashMap<>();
        list(admin, partitions, OffsetSpec.earliest()).forEach((where, offset) -> offsets.put(where.topic(), offset));
        return offsets;
    }

    static boolean hasLostRecords(TopicAdmin admin, String topic, int count) {
        return list(admin, partitions(topic, count), OffsetSpec.earliest()).values().stream()
                .anyMatch(beginning -> beginning > 0);
    }

    /** Where a group goes on reading in one partition of each topic. */
    public Map<String, Long> committed(String group, int partition) {
        Map<String, Long> offsets = new HashMap<>();
        committed(group).forEach((where, offset) -> {
            if (where.partition() == partition) {
                offsets.put(where.topic(), offset);
            }
        });
        return offsets;
    }

    /** Where a group goes on reading in each partition for which it has committed. */
    public Map<TopicPartition, Long> committed(String group) {
        return committed(admin.settings(), admin.client(), group);
    }

    /** The same, for a caller that must not make topics. */
    public static Map<TopicPartition, Long> committed(PipelineSettings settings, Admin admin, String group) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        KafkaClients.await(
                        settings,
                        "list the offsets of " + group,
                        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((where, offset) -> {
                    if (offset != null) {
                        offsets.put(where, offset.offset());
                    }
                });
        return offsets;
    }

    private static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
    }

    private static Map<TopicPartition, Long> list(TopicAdmin admin, List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, which));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        admin.await("list offsets", admin.client().listOffsets(request).all())
                .forEach((partition, found) -> offsets.put(partition, found.offset()));
        return offsets;
    }
}
