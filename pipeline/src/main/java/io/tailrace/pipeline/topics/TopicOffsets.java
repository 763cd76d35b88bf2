package io.tailrace.pipeline.topics;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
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

    /** Where each table's change topic ends in one partition. It does not wait, and a topic that is missing or denied fails alone. */
    public Map<TableName, CompletableFuture<Long>> endsOfChangesLater(List<TableName> tables, int partition) {
        Map<String, TableName> byTopic = new HashMap<>();
        tables.forEach(table -> byTopic.put(topics.names().changes(table), table));
        List<TopicPartition> partitions = byTopic.keySet().stream()
                .map(topic -> new TopicPartition(topic, partition))
                .toList();
        Map<TableName, CompletableFuture<Long>> ends = new HashMap<>();
        sumsLater(admin, partitions, OffsetSpec.latest())
                .forEach((topic, end) -> ends.put(requireNonNull(byTopic.get(topic)), end));
        return ends;
    }

    /** Where these partitions end, open transactions included. It does not wait, and each fails alone. */
    public Map<TopicPartition, CompletableFuture<Long>> endsLater(List<TopicPartition> partitions) {
        ListOffsetsResult answers = ask(admin, partitions, OffsetSpec.latest());
        return partitions.stream().collect(Collectors.toMap(where -> where, where -> later(answers, where)));
    }

    private static CompletableFuture<Long> later(ListOffsetsResult answers, TopicPartition where) {
        return answers.partitionResult(where)
                .toCompletionStage()
                .thenApply(found -> found.offset())
                .toCompletableFuture();
    }

    /** The change topics in a view of the watch that have this partition, and can be read. */
    public List<String> readableChanges(Map<String, TopicState> view, int partition) {
        return view.entrySet().stream()
                .filter(topic -> topic.getValue().mayRead() && topic.getValue().partitions() > partition)
                .map(Map.Entry::getKey)
                .filter(topics.names()::isChanges)
                .toList();
    }

    /** The first offset in one partition of each change topic that has it and can be read. It needs {@link TopicWatch#findAll}. */
    public Map<String, Long> beginningsOfChanges(int partition) {
        List<TopicPartition> partitions = readableChanges(topics.watch().look(), partition).stream()
                .map(topic -> new TopicPartition(topic, partition))
                .toList();
        Map<String, Long> offsets = new HashMap<>();
        list(admin, partitions, OffsetSpec.earliest()).forEach((where, offset) -> offsets.put(where.topic(), offset));
        return offsets;
    }

    /** The sum of a topic's log start offsets. Retention and the deletion of records raise it, and compaction does not. */
    public long logStart(String topic, int partitions) {
        return logStart(admin, topic, partitions);
    }

    static long logStart(TopicAdmin admin, String topic, int count) {
        return list(admin, partitions(topic, count), OffsetSpec.earliest()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** For each topic, the sum of the offsets of its partitions among these. */
    static Map<String, CompletableFuture<Long>> sumsLater(
            TopicAdmin admin, List<TopicPartition> partitions, OffsetSpec which) {
        ListOffsetsResult answers = ask(admin, partitions, which);
        Map<String, CompletableFuture<Long>> sums = new HashMap<>();
        for (TopicPartition where : partitions) {
            sums.merge(where.topic(), later(answers, where), (one, other) -> one.thenCombine(other, Long::sum));
        }
        return sums;
    }

    private static ListOffsetsResult ask(TopicAdmin admin, List<TopicPartition> partitions, OffsetSpec which) {
        return admin.client()
                .listOffsets(partitions.stream().collect(Collectors.toMap(where -> where, where -> which)));
    }

    /** Where a group goes on reading in each partition for which it has committed. */
    public Map<TopicPartition, Long> committed(String group) {
        return committed(group, new ListConsumerGroupOffsetsSpec());
    }

    /** The same among these partitions. */
    public Map<TopicPartition, Long> committed(String group, List<TopicPartition> partitions) {
        return committed(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions));
    }

    private Map<TopicPartition, Long> committed(String group, ListConsumerGroupOffsetsSpec which) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        admin.await(
                        "list the offsets of " + group,
                        admin.client()
                                .listConsumerGroupOffsets(Map.of(group, which))
                                .partitionsToOffsetAndMetadata())
                .forEach((where, offset) -> {
                    if (offset != null) {
                        offsets.put(where, offset.offset());
                    }
                });
        return offsets;
    }

    static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
    }

    private static Map<TopicPartition, Long> list(TopicAdmin admin, List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        admin.await("list offsets", ask(admin, partitions, which).all())
                .forEach((partition, found) -> offsets.put(partition, found.offset()));
        return offsets;
    }
}
