package io.tailrace.sink.common;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The records of one poll on their way to the target. One thread at a time may write it. */
final class Delivery {
    /** A repair's delete is meant for a sink that should lack the row, and not for one that has kept it on purpose. */
    private static final Set<String> KEPT_CAUSES = Set.of("truncate", "repair");

    /** @param event null if the record cannot be read */
    record Rejection(SinkRecord record, @Nullable RowEvent event, String identity, String reason) {
        String message() {
            return (event == null
                            ? "Cannot read the record at " + RowEventReader.position(record)
                            : "Cannot write a row of " + event)
                    + ": " + reason;
        }
    }

    /**
     * @param landed for each write, the events that the target has; at least one
     * @param refused the same of those that it cannot hold
     * @param blocked by topic, why its other events were not written
     */
    record Outcome(
            List<List<RowEvent>> landed,
            List<List<RowEvent>> refused,
            List<Rejection> rejections,
            Map<String, String> blocked,
            Map<TopicPartition, Long> firstOffsets) {}

    private final List<List<RowEvent>> writes;
    private final List<Rejection> unreadable = new ArrayList<>();
    private final List<RowEvent> outdated = new ArrayList<>();
    private final Map<TopicPartition, Long> firstOffsets = new HashMap<>();
    private final Set<TopicPartition> abandoned = ConcurrentHashMap.newKeySet();
    private final boolean withholds;
    private final int size;
    private boolean onlyInserts = true;

    Delivery(Collection<SinkRecord> records, RowEventReader reader, boolean needsEveryVersion, SinkSettings settings) {
        boolean truncates = settings.truncates();
        withholds = !settings.toleratesErrors();
        size = records.size();
        RowBatch batch = new RowBatch(needsEveryVersion);
        for (SinkRecord record : records) {
            firstOffsets.putIfAbsent(Revocations.partitionOf(record), record.originalKafkaOffset());
            try {
                RowEvent event = reader.read(record);
                if (truncates || !event.isDelete() || !KEPT_CAUSES.contains(String.valueOf(event.detail("cause")))) {
                    batch.add(event);
                    onlyInserts &= event.isInsert();
                }
            } catch (RejectedRowException e) {
                if (withholds
                        && settings.hasOtherConverter()
                        && RowEventReader.NOT_A_ROW_EVENT.equals(e.getMessage())) {
                    throw new ConnectException(
                            "Cannot read the record at " + RowEventReader.position(record) + ": " + e.getMessage());
                }
                // If its key can be read, a later event of that row takes its place.
                Optional<RowEvent> row = reader.readKey(record);
                String identity = row.map(RowEvent::identity).orElse(RowEventReader.position(record));
                unreadable.add(new Rejection(record, null, identity, String.valueOf(e.getMessage())));
                row.filter(unused -> withholds).ifPresent(outdated::add);
            }
        }
        writes = batch.writes(settings.batchSize());
    }

    int size() {
        return size;
    }

    boolean onlyInserts() {
        return onlyInserts;
    }

    Map<TopicPartition, Long> firstOffsets() {
        return firstOffsets;
    }

    List<List<RowEvent>> writes() {
        return writes;
    }

    /** <b>Monotonic:</b> a retry long after their new owner's delete could bring a row back. */
    void abandon(Collection<TopicPartition> partitions) {
        abandoned.addAll(partitions);
    }

    /** After a {@link TargetUnavailableException} it may be called again, and then writes everything again. */
    Outcome writeTo(RowWriter target) {
        Outcome outcome =
                new Outcome(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new HashMap<>(), firstOffsets);
        unreadable.stream().filter(rejection -> isOwn(rejection.record())).forEach(outcome.rejections()::add);
        for (RowEvent row : outdated) {
            attempt(List.of(row), outcome, events -> target.withhold(row.shape().table(), events));
        }
        for (List<RowEvent> all : writes) {
            attempt(all, outcome, events -> write(events, target, outcome));
        }
        return outcome;
    }

    private boolean isOwn(SinkRecord record) {
        return !abandoned.contains(Revocations.partitionOf(record));
    }

    private void attempt(List<RowEvent> all, Outcome outcome, Consumer<List<RowEvent>> work) {
        String topic = all.get(0).record().originalTopic();
        List<RowEvent> events = abandoned.isEmpty()
                ? all
                : all.stream().filter(event -> isOwn(event.record())).toList();
        try {
            if (!events.isEmpty() && !outcome.blocked().containsKey(topic)) {
                work.accept(events);
            }
        } catch (TableBlockedException e) {
            outcome.blocked().put(topic, String.valueOf(e.getMessage()));
        }
    }

    private void write(List<RowEvent> events, RowWriter target, Outcome outcome) {
        SourceTable table = events.get(0).shape().table();
        IdentityHashMap<RowEvent, String> refused = new IdentityHashMap<>();
        target.write(table, events, refused::putIfAbsent);
        refused.keySet().removeIf(event -> event.isDelete() && !hasWritableKey(event));
        if (refused.isEmpty()) {
            outcome.landed().add(events);
            return;
        }
        List<RowEvent> unfit = events.stream().filter(refused::containsKey).toList();
        List<RowEvent> stale = unfit.stream().filter(event -> !event.isDelete()).toList();
        if (withholds && !stale.isEmpty()) {
            target.withhold(table, stale);
        }
        outcome.refused().add(unfit);
        unfit.forEach(event -> outcome.rejections()
                .add(new Rejection(event.record(), event, event.identity(), String.valueOf(refused.get(event)))));
        if (unfit.size() < events.size()) {
            outcome.landed()
                    .add(events.stream()
                            .filter(event -> !refused.containsKey(event))
                            .toList());
        }
    }

    /** A target that refuses a key for having no text has no row under it to delete. */
    private static boolean hasWritableKey(RowEvent event) {
        try {
            return !event.keyParts().isEmpty();
        } catch (RejectedRowException e) {
            return false;
        }
    }
}
