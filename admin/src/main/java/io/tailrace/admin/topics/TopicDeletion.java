package io.tailrace.admin.topics;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;

/** What the commands that delete topics have in common. */
final class TopicDeletion {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private TopicDeletion() {}

    /** @param failure what to say if it never holds */
    static void await(BooleanSupplier condition, String failure) {
        Deadline deadline = Deadline.after(TIMEOUT);
        while (!condition.getAsBoolean()) {
            if (deadline.hasPassed()) {
                throw new UnavailableException(failure);
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    static boolean isReconcilerRunning(TopicAdmin admin, TopicNames names) {
        var group = new ConsumerGroups(admin).describe(names.reconciler());
        return group.isPresent() && !group.get().members().isEmpty();
    }

    /** Before anything is changed, so that a missing ACL leaves nothing half done. */
    static void requirePermission(TopicAdmin admin, Collection<String> topics) {
        admin.client()
                .describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .topicNameValues()
                .forEach((topic, answer) -> {
                    Set<AclOperation> allowed = KafkaView.ifExists(admin, "describe topic " + topic, answer)
                            .map(TopicDescription::authorizedOperations)
                            .orElse(Set.of());
                    if (!allowed.isEmpty() && !allowed.contains(AclOperation.DELETE)) {
                        throw new SetupException("Kafka does not let this client delete " + topic
                                + ". Grant it the ACLs in docs/guides/security.md.");
                    }
                });
    }

    /** Returns once the brokers have lost these very topics. Someone's consumer may have had others created under their names. */
    static void delete(TopicAdmin admin, Collection<String> topics) {
        var doomed = admin.describe(topics);
        admin.delete(doomed.keySet());
        await(
                () -> admin.describe(topics).entrySet().stream()
                        .noneMatch(topic -> topic.getValue().equals(doomed.get(topic.getKey()))),
                "Kafka's brokers still have " + doomed.keySet() + ". Check them, and run this again.");
    }
}
