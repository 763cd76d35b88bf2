package io.tailrace.reconciler.task;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Ring;
import io.tailrace.pipeline.parked.ParkedChange;
import io.tailrace.reconciler.merge.Merger;
import io.tailrace.reconciler.merge.Refusal;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.output.Outgoing;
import io.tailrace.reconciler.output.RowPublisher;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.process.ProblemLog;
import io.tailrace.reconciler.resync.Resyncs;
import io.tailrace.reconciler.state.StateLimit;
import io.tailrace.reconciler.state.TaskClock;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreMeta;
import io.tailrace.reconciler.store.StoredTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.processor.api.Record;

/** One partition number of all of a prefix's topics: takes its change and control records, and parks what it must. */
public final class ReconcilerTask implements TaskProcessor.Task {

    private static final long READING_MILLIS = 1_000;

    private final Environment environment;
    private final Consumer<Record<byte[], Outgoing>> forward;
    private final ProblemLog problems;
    private final int partition;
    private final TaskState task;
    private final Resyncs resyncs;
    private final RowPublisher publisher;
    private final Merger merger;
    private final ChangeIntake intake;
    private final TableTimeTracker pacer;
    private long reportedUpTo;
    private BooleanSupplier isReadingDue = () -> true;

    public ReconcilerTask(
            Environment environment, Store store, int partition, Consumer<Record<byte[], Outgoing>> forward) {
        this.environment = environment;
        this.forward = forward;
        this.problems = new ProblemLog(environment.clock());
        this.partition = partition;
        TaskClock clocks = new TaskClock(environment.clock());
        StoreMeta meta = new StoreMeta(store, environment.clock());
        this.publisher = new RowPublisher(environment, meta, forward, problems);
        this.task = TaskState.open(
                store,
                meta,
                clocks,
                environment.leastHorizon(),
                publisher,
                StateLimit.bytesFor(environment.maxEventBytes()));
        this.merger = new Merger(task);
        this.resyncs = new Resyncs(environment, task, partition, publisher, this::send);
        this.intake = new ChangeIntake(environment, task, merger, resyncs, problems);
        this.pacer = new TableTimeTracker(task, new ChangeTopics(environment, partition, resyncs));
        environment.monitor().opened(partition);
    }

    @Override
    public void process(ConsumerRecord<byte[], byte[]> record) {

        task.meta().claim();
        boolean isControl = record.topic().equals(environment.names().control());
        try {
            if (isControl) {
                Refusal.unlessReadable(() -> ControlRecord.parse(record.key(), record.value()))
                        .ifPresent(this::control);
            } else {
                resyncs.beforeChange(record.topic(), record.offset());
                intake.take(record);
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

    @Override
    public void work(Duration timeBox) {

        BooleanSupplier timeIsUp = task.clocks().after(timeBox.toMillis());
        task.meta().claim();
        pacer.work();
        merger.work(timeIsUp);
        resyncs.work(timeIsUp);
        intake.work();
        if (isReadingDue.getAsBoolean()) {
            isReadingDue = task.clocks().after(READING_MILLIS);
            pacer.review();
            environment.monitor().gauges.read(partition, task, pacer.waits());
        }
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
        } else if (record instanceof ControlRecord.Status status) {
            status(status);
        } else {
            resyncs.take(record);
        }
    }

    private void status(ControlRecord.Status status) {
        TableDefinition definition = status.table();
        task.snapshots().take(status, partition);
        boolean isStopped = status.stop() != null;
        // Sinks may hold rows of a dropped table from before a loss of state. Any other is met at its return.
        boolean canWait = isStopped
                && !Generation.isDropped(status.generation())
                && task.tables().generations(definition.name()).isEmpty();
        if (canWait || definition.unsupported().isPresent()) {
            return;
        }
        environment.monitor().meet(definition.name());
        resyncs.meet(definition, status.generation());
        List<StoredTable> targets = task.tables().learn(definition, status.generation());
        if (!isStopped) {
            targets.forEach(table -> publisher.prepare(table.definition()));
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
        environment.monitor().gauges.closed(partition);
        resyncs.close();
    }
}
