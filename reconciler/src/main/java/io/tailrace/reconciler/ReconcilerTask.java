package io.tailrace.reconciler;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.SetupException;
import io.tailrace.event.ChangeEvent;
import io.tailrace.event.ChangeReader;
import io.tailrace.topic.ControlRecord;
import io.tailrace.topic.ParkedChange;
import io.tailrace.topic.Ring;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** One partition number of all of a prefix's topics: takes its change and control records, and parks what it must. */
final class ReconcilerTask implements TaskProcessor.Task {

    private final Environment environment;
    private final Consumer<Record<byte[], Outgoing>> forward;
    private final ProblemLog problems;
    private final int partition;
    private final TaskState task;
    private final Resyncs resyncs;
    private final RowPublisher publisher;
    private final ChangeReader reader;
    private final Merger merger;
    private final RecentChanges.Printer printer;
    private long reportedUpTo;

    ReconcilerTask(Environment environment, Store store, int partition, Consumer<Record<byte[], Outgoing>> forward) {
        this.environment = environment;
        this.forward = forward;
        this.problems = new ProblemLog(environment.clock());
        this.partition = partition;
        Clocks clocks = new Clocks(environment.clock(), environment.maxExpiryHold());
        Meta meta = new Meta(store, environment.clock());
        this.publisher = new RowPublisher(environment, meta, forward, problems);
        this.reader = new ChangeReader(environment.registry());
        this.task =
                TaskState.open(store, meta, clocks, environment.leastHorizon(), publisher, environment.maxEventBytes());
        this.merger = new Merger(task);
        this.printer = environment.recent().newPrinter();
        this.resyncs = new Resyncs(environment, task, meta, partition, publisher, this::send);
        environment.monitor().opened(partition);
    }

    @Override
    public void process(ConsumerRecord<byte[], byte[]> record) {

        boolean isControl = record.topic().equals(environment.names().control());
        try {
            if (isControl) {
                parse(() -> ControlRecord.parse(record.key(), record.value())).ifPresent(this::control);
            } else {
                resyncs.beforeChange(record.topic(), record.offset());
                merge(record.value());
            }
        } catch (Refusal refusal) {
            String reason = String.valueOf(refusal.getMessage());
            if (isControl) {
                // Changes carry their table's definition too, and are parked if it is of no use.
                problems.report("Ignoring a record of " + record.topic(), reason);
            } else {
                park(record, reason);
            }
        }
    }

    private void merge(byte @Nullable [] value) {
        ChangeReader.Content content = parse(() -> reader.content(requireNonNull(value, "it has no value")));
        environment.monitor().changes.add(content.table(), 1);
        RecentChanges.Fingerprint change = printer.of(content, task.tables().edition());
        if (!environment.recent().contains(change)) {
            ChangeEvent event = parse(() -> reader.read(requireNonNull(value)));
            resyncs.meet(event.table(), event.generation());
            merger.apply(event);
            // Only now: a change that was refused must be merged when it is replayed.
            environment.recent().add(change);
        }
    }

    @Override
    public void work(Duration timeBox) {

        BooleanSupplier timeIsUp = task.clocks().after(timeBox.toMillis());
        merger.work(timeIsUp);
        resyncs.work(timeIsUp);
        problems.flush();
        Ring ring = task.clocks().ring();
        if (ring.latestSentAt() != reportedUpTo) {
            reportedUpTo = ring.latestSentAt();
            environment.monitor().read(partition, ring);
        }
    }

    private void control(ControlRecord record) {
        if (record instanceof ControlRecord.Heartbeat beat) {
            task.clocks().heartbeat(beat);
        } else if (record instanceof ControlRecord.Repair request) {
            merger.repair(request);
        } else if (record instanceof ControlRecord.Status status
                && status.table().unsupported().isEmpty()) {
            environment.monitor().meet(status.table().name());
            resyncs.meet(status.table(), status.generation());
            task.snapshots().take(status, partition);
            task.tables()
                    .learn(status.table(), status.generation())
                    .forEach(table -> publisher.prepare(table.definition()));
        }
    }

    /** <b>Harmless:</b> bytes that are no event stop nothing else. A server that is away is waited for. */
    private static <T> T parse(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (SetupException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Refusal("The record cannot be read: " + e.getMessage());
        }
    }

    private void park(ConsumerRecord<byte[], byte[]> record, String reason) {
        Instant now = environment.clock().instant();
        ParkedChange.records(environment.names(), environment.partitions(), record, reason, now)
                .forEach(this::send);
        environment.monitor().parked.add(environment.names().tableOf(record.topic()), 1);
        problems.report("Parked a change from " + record.topic() + ", see tailrace parked list", reason);
    }

    private void send(ProducerRecord<byte[], byte[]> record) {
        forward.accept(new Record<>(
                record.key(),
                new Outgoing(record.topic(), record.partition(), record.value()),
                environment.clock().millis(),
                record.headers()));
    }

    @Override
    public void close() {
        environment.monitor().closed(partition);
        resyncs.close();
    }
}
