package io.tailrace.pipeline.topics;

import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * A topic as one client finds it.
 *
 * @param id tells it from an earlier topic of the same name
 */
public record TopicState(Uuid id, int partitions, int replicas, boolean mayRead, boolean mayWrite) {
    /** The client may not even ask whether it exists. */
    public static final TopicState HIDDEN = new TopicState(Uuid.ZERO_UUID, 0, 0, false, false);

    static TopicState of(TopicDescription topic) {
        Set<AclOperation> allowed = topic.authorizedOperations();
        boolean isUntold = allowed == null || allowed.isEmpty();
        return new TopicState(
                topic.topicId(),
                topic.partitions().size(),
                topic.partitions().stream()
                        .mapToInt(each -> each.replicas().size())
                        .min()
                        .orElse(0),
                isUntold || allowed.contains(AclOperation.READ),
                isUntold || allowed.contains(AclOperation.WRITE));
    }

    /** Whether what was read or written here may fail in a later state, which is null if the topic has gone. */
    public boolean isLostIn(@Nullable TopicState later) {
        return !isHidden()
                && (later == null
                        || !later.id.equals(id)
                        || (mayRead && !later.mayRead)
                        || (mayWrite && !later.mayWrite));
    }

    public boolean isHidden() {
        return equals(HIDDEN);
    }
}
