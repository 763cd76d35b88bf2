package io.tailrace.sink.common.assignment;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * What a task had not written when a rebalance took its partitions. Their next owner, which may be this task, reads it
 * again. Connect may yet offer the refused records once more, and counts their offsets as handed over when it has
 * dropped them. <b>Acknowledged first:</b> nothing is committed for such a partition until it has been read anew.
 */
public final class Revocations {
    private final Set<TopicPartition> owed = new HashSet<>();
    private final Set<SinkRecord> stale = Collections.newSetFromMap(new IdentityHashMap<>());
    private List<SinkRecord> refused = List.of();

    public static TopicPartition partitionOf(SinkRecord record) {
        return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    }

    /** Those of a poll that are still this task's to write. */
    public Collection<SinkRecord> own(Collection<SinkRecord> records) {
        return stale.isEmpty()
                ? records
                : records.stream().filter(record -> !stale.contains(record)).toList();
    }

    public void refused(Collection<SinkRecord> records) {
        refused = List.copyOf(records);
    }

    public void accepted(Collection<SinkRecord> records) {
        refused = List.of();
        stale.clear();
        if (!owed.isEmpty()) {
            records.forEach(record -> owed.remove(partitionOf(record)));
        }
    }

    /** @param unfinished those of the partitions whose accepted records may not have landed */
    public void revoke(Collection<TopicPartition> partitions, Set<TopicPartition> unfinished) {
        owed.addAll(unfinished);
        for (SinkRecord record : refused) {
            if (partitions.contains(partitionOf(record))) {
                owed.add(partitionOf(record));
                stale.add(record);
            }
        }
    }

    public void holdBack(Map<TopicPartition, OffsetAndMetadata> offsets) {
        offsets.keySet().removeAll(owed);
    }
}
