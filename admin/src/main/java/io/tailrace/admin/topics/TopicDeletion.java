package io.tailrace.admin.topics;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;

/** What the commands that delete topics have in common. */
final class TopicDeletion {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private TopicDeletion() {}

    static void requireUsed(PipelineSettings settings) {
        if (!Topics.exist(settings)) {
            throw new SetupException("Kafka has no topics with the prefix " + settings.topicPrefix() + ". Check "
                    + PipelineSettings.TOPIC_PREFIX + ".");
        }
    }

    /** Returns once Kafka has them all. */
    static List<RecordMetadata> send(Producer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records) {
        List<RecordMetadata> sent = new ArrayList<>();
        try {
            for (Future<RecordMetadata> answer :
                    records.stream().map(producer::send).toList()) {
                sent.add(answer.get());
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "Kafka did not take a record (" + e.getMessage() + "). Run this again.", e));
        }
        return sent;
    }

    /** @param failure what to say if it never holds */
    static void await(BooleanSupplier condition, String failure) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new SetupException(failure);
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    static Collection<MemberDescription> members(TopicAdmin admin, String group) {
        try {
            var answer = admin.client().describeConsumerGroups(List.of(group)).all();
            return Objects.requireNonNull(
                            admin.await("describe group " + group, answer).get(group))
                    .members();
        } catch (TailraceException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return List.of();
            }
            throw e;
        }
    }

    /** Before anything is changed, so that a missing right leaves nothing half done. */
    static void requireRightToDelete(TopicAdmin admin, Collection<String> topics) {
        admin.describe(topics).forEach((topic, state) -> {
            var answer = admin.client()
                    .describeTopics(List.of(topic), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                    .allTopicNames();
            var rights = Objects.requireNonNull(
                            admin.await("describe topic " + topic, answer).get(topic))
                    .authorizedOperations();
            if (rights != null && !rights.isEmpty() && !rights.contains(AclOperation.DELETE)) {
                throw new SetupException("Kafka does not let this client delete " + topic
                        + ". Grant it the ACLs in docs/guides/security.md.");
            }
        });
    }

    /** Returns once the brokers have lost these very topics. Someone's consumer may have had others made under their names. */
    static void delete(TopicAdmin admin, Collection<String> topics) {
        var doomed = admin.describe(topics);
        admin.delete(doomed.keySet());
        await(
                () -> admin.describe(topics).entrySet().stream()
                        .noneMatch(topic -> topic.getValue().equals(doomed.get(topic.getKey()))),
                "Kafka's brokers still have " + doomed.keySet() + ". Check them, and run this again.");
    }
}
