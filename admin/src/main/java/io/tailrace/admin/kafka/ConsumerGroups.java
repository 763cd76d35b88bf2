package io.tailrace.admin.kafka;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicAdmin;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Asks Kafka about consumer groups. */
public record ConsumerGroups(TopicAdmin admin) {
    /** What a group had committed at one moment, in epoch milliseconds. */
    public record Offsets(Map<TopicPartition, OffsetAndMetadata> committed, long askedAt) {
        long next(TopicPartition partition) {
            OffsetAndMetadata offset = committed.get(partition);
            return offset == null ? 0 : offset.offset();
        }

        /** The offsets up to these ends, a few of which are markers of transactions. */
        public long distanceTo(Map<TopicPartition, Long> ends) {
            return ends.entrySet().stream()
                    .mapToLong(end -> Math.max(0, end.getValue() - next(end.getKey())))
                    .sum();
        }

        /** For how long the sink gathers events before its target shows them. Its offsets are that much behind when all is well. */
        public Duration commitInterval() {
            return Duration.ofMillis(committed.values().stream()
                    .mapToLong(offset -> SinkNote.parse(offset.metadata()).commitInterval())
                    .reduce(0, Math::max));
        }

        /** How much longer than others the sink may take to show a write: it may just miss one commit. */
        public Duration allowance() {
            return commitInterval().multipliedBy(2);
        }

        /** What a sink says of a topic, over all of its partitions. */
        public SinkNote note(String topic) {
            return committed.entrySet().stream()
                    .filter(entry -> entry.getKey().topic().equals(topic))
                    .map(entry -> SinkNote.parse(entry.getValue().metadata()))
                    .reduce(
                            SinkNote.NONE,
                            (one, other) -> new SinkNote(
                                    one.setAside() + other.setAside(),
                                    one.setAside() > 0 ? one.setAsideReason() : other.setAsideReason(),
                                    one.blocked().isEmpty() ? other.blocked() : one.blocked(),
                                    one.replaying().isEmpty() ? other.replaying() : one.replaying(),
                                    Math.max(one.watermark(), other.watermark()),
                                    Math.max(one.commitInterval(), other.commitInterval())));
        }
    }

    public List<String> ids() {
        return admin.await("list the groups", admin.client().listGroups().all()).stream()
                .filter(group -> group.protocol().equals("consumer") || group.isSimpleConsumerGroup())
                .map(GroupListing::groupId)
                .sorted()
                .toList();
    }

    public Optional<ConsumerGroupDescription> describe(String id) {
        var answer = admin.client().describeConsumerGroups(List.of(id)).all();
        return KafkaView.ifExists(admin, "describe group " + id, answer).map(groups -> groups.get(id));
    }

    public static Stream<TopicPartition> assigned(Optional<ConsumerGroupDescription> group) {
        return group.stream()
                .flatMap(found -> found.members().stream())
                .flatMap(member -> member.assignment().topicPartitions().stream());
    }

    public Offsets offsets(String id) {
        var answer = admin.client().listConsumerGroupOffsets(id).partitionsToOffsetAndMetadata();
        var committed = new HashMap<>(admin.await("list the offsets of " + id, answer));
        committed.values().removeIf(Objects::isNull);
        return new Offsets(committed, System.currentTimeMillis());
    }
}
