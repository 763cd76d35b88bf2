package io.tailrace.sink.common.write;

import static java.util.function.Predicate.not;

import io.tailrace.avro.TableStop;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.assignment.Revocations;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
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
public final class PolledBatch {
    /** A repair's delete is meant for a sink that should lack the row, and not for one that has kept it on purpose. */
    private static final Set<String> KEPT_CAUSES = Set.of("truncate", "repair");

    /** @param event null if the record cannot be read */
    public record Rejection(SinkRecord record, @Nullable SinkEvent event, String identity, String reason) {
        public String message() {
            return (event == null
                            ? "Cannot read the record at " + SinkEventReader.position(record)
                            : "Cannot write a row of " + event)
                    + ": " + reason;
        }
    }

    /**
     * @param landed for each write, the events that the target has; at least one
     * @param refused the same of those that it cannot hold
     * @param blocked by topic, why its other events were not written
     */
    public record Outcome(
            List<List<SinkEvent>> landed,
            List<List<SinkEvent>> refused,
            List<Rejection> rejections,
            Map<String, String> blocked,
            Map<TopicPartition, Long> firstOffsets) {}

    private final List<List<SinkEvent>> writes;
    private final List<Rejection> unreadable = new ArrayList<>();
    /** By topic, why a transform has stopped it. */
    private final Map<String, String> stopped = new HashMap<>();

    private final List<SinkEvent> outdated = new ArrayList<>();
    private final Map<TopicPartition, Long> firstOffsets = new HashMap<>();
    private final Set<TopicPartition> abandoned = ConcurrentHashMap.newKeySet();
    private final boolean withholds;
    private final int size;
    private boolean onlyInserts = true;

    public PolledBatch(
            Collection<SinkRecord> records, SinkEventReader reader, boolean needsEveryVersion, SinkSettings settings) {
        Set<String> skipped = new HashSet<>(settings.truncates() ? Set.of() : KEPT_CAUSES);
        if (settings.takesEvents()) {
            skipped.add(CqlParameters.UNSELECTED);
        }
        withholds = !settings.toleratesErrors();
        size = records.size();
        RowBatch batch = new RowBatch(needsEveryVersion);
        for (SinkRecord record : records) {
            firstOffsets.putIfAbsent(Revocations.partitionOf(record), record.originalKafkaOffset());
            String stop = TableStop.reason(record.valueSchema());
            if (stop != null) {
                stopped.putIfAbsent(record.originalTopic(), stop);
                onlyInserts = false;
                continue;
            }
            try {
                SinkEvent event = reader.read(record);
                if (!event.isDelete() || !skipped.contains(String.valueOf(event.detail(CqlParameters.CAUSE)))) {
                    batch.add(event);
                    outdated.removeIf(row -> row.topic().equals(event.topic())
                            && row.identity().equals(event.identity())
                            && row.key().schema().equals(event.key().schema()));
                    onlyInserts &= event.isInsert();
                }
            } catch (RejectedRowException e) {
                if (withholds
                        && settings.hasOtherConverter()
                        && SinkEventReader.NOT_A_ROW_EVENT.equals(e.getMessage())) {
                    throw new ConnectException(
                            "Cannot read the record at " + SinkEventReader.position(record) + ": " + e.getMessage());
                }
                // If its key can be read, a later event of that row takes its place.
                Optional<SinkEvent> row = reader.readKey(record);
                String identity = row.map(SinkEvent::identity).orElse(SinkEventReader.position(record));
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

    public Map<TopicPartition, Long> firstOffsets() {
        return firstOffsets;
    }

    public List<List<SinkEvent>> writes() {
        return writes;
    }

    /** <b>Monotonic:</b> a retry long after their new owner's delete could bring a row back. */
    public void abandon(Collection<TopicPartition> partitions) {
        abandoned.addAll(partitions);
    }

    /** After a {@code TargetUnavailableException} it may be called again, and then writes everything again. */
    Outcome writeTo(TargetWriter target) {
        Outcome outcome = new Outcome(
                new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new HashMap<>(stopped), firstOffsets);
        unreadable.stream().filter(rejection -> isOwn(rejection.record())).forEach(outcome.rejections()::add);

        for (List<SinkEvent> all : writes) {
            attempt(all, outcome, events -> write(events, target, outcome));
        }
        // Last, so that a writer which keeps order has sent the earlier events of those rows.
        for (SinkEvent row : outdated) {
            attempt(List.of(row), outcome, target::withhold);
        }
        return outcome;
    }

    private boolean isOwn(SinkRecord record) {
        return !abandoned.contains(Revocations.partitionOf(record));
    }

    private void attempt(List<SinkEvent> all, Outcome outcome, Consumer<List<SinkEvent>> work) {
        String topic = all.get(0).topic();
        List<SinkEvent> events = abandoned.isEmpty()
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

    private void write(List<SinkEvent> events, TargetWriter target, Outcome outcome) {
        IdentityHashMap<SinkEvent, String> refused = new IdentityHashMap<>();
        target.write(events, refused::putIfAbsent);
        refused.keySet().removeIf(event -> event.isDelete() && !hasWritableKey(event));
        if (refused.isEmpty()) {
            outcome.landed().add(events);
            return;
        }
        List<SinkEvent> unfit = events.stream().filter(refused::containsKey).toList();
        List<SinkEvent> stale = unfit.stream().filter(not(SinkEvent::isDelete)).toList();
        if (withholds && !stale.isEmpty()) {
            target.withhold(stale);
        }
        outcome.refused().add(unfit);
        unfit.forEach(event -> outcome.rejections()
                .add(new Rejection(event.record(), event, event.identity(), String.valueOf(refused.get(event)))));
        List<SinkEvent> landed =
                events.stream().filter(not(refused::containsKey)).toList();
        if (!landed.isEmpty()) {
            outcome.landed().add(landed);
        }
    }

    /** A target that refuses a key for having no text has no row under it to delete. */
    private static boolean hasWritableKey(SinkEvent event) {
        try {
            return !event.keyParts().isEmpty();
        } catch (RejectedRowException e) {
            return false;
        }
    }
}
