package io.tailrace.sink.common;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** The records of one poll on their way to the target. One thread at a time may write it. */
final class Delivery {
    /** A repair's delete is meant for a sink that should lack the row, and not for one that has kept it on purpose. */
    private static final Set<String> KEPT_CAUSES = Set.of("truncate", "repair");

    record Rejection(SinkRecord record, String message) {}

    record Outcome(List<RowEvent> landed, List<Rejection> rejections) {}

    private final List<List<RowEvent>> writes;
    private final List<Rejection> unreadable = new ArrayList<>();
    private final Set<TopicPartition> abandoned = ConcurrentHashMap.newKeySet();
    private boolean onlyInserts = true;

    Delivery(Collection<SinkRecord> records, RowEventReader reader, boolean needsEveryVersion, SinkSettings settings) {
        boolean truncates = settings.truncates();
        RowBatch batch = new RowBatch(needsEveryVersion);
        for (SinkRecord record : records) {
            try {
                RowEvent event = reader.read(record);
                if (truncates || !event.isDelete() || !KEPT_CAUSES.contains(String.valueOf(event.detail("cause")))) {
                    batch.add(event);
                    onlyInserts &= event.isInsert();
                }
            } catch (RejectedRowException e) {
                unreadable.add(new Rejection(
                        record,
                        "Cannot read the record at " + RowEventReader.position(record) + ": " + e.getMessage()));
            }
        }
        writes = batch.writes(settings.batchSize());
    }

    boolean onlyInserts() {
        return onlyInserts;
    }

    /** <b>Monotonic:</b> a retry long after their new owner's delete could bring a row back. */
    void abandon(Collection<TopicPartition> partitions) {
        abandoned.addAll(partitions);
    }

    /** After a {@link TargetUnavailableException} it may be called again, and then writes everything again. */
    Outcome writeTo(RowWriter target) {
        Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>(unreadable));
        for (List<RowEvent> all : writes) {
            List<RowEvent> events = abandoned.isEmpty()
                    ? all
                    : all.stream()
                            .filter(event -> !abandoned.contains(Revocations.partitionOf(event.record())))
                            .toList();
            if (events.isEmpty()) {
                continue;
            }
            Set<RowEvent> refused = Collections.newSetFromMap(new IdentityHashMap<>());
            target.write(events.get(0).shape().table(), events, (event, reason) -> {
                if (refused.add(event)) {
                    outcome.rejections()
                            .add(new Rejection(event.record(), "Cannot write a row of " + event + ": " + reason));
                }
            });
            outcome.landed()
                    .addAll(
                            refused.isEmpty()
                                    ? events
                                    : events.stream()
                                            .filter(event -> !refused.contains(event))
                                            .toList());
        }
        return outcome;
    }
}
