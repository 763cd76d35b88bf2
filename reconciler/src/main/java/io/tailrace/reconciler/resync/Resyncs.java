package io.tailrace.reconciler.resync;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.output.RowPublisher;
import io.tailrace.reconciler.output.RowTopicRefiller;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks for a resync when one task has lost changes or its state, and ends any resync once the task has all of it. */
public final class Resyncs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Resyncs.class);
    private static final long CHECK_MILLIS = 500;
    private static final long COMPARE_MILLIS = 60_000;

    private final Environment environment;
    private final TaskState task;
    private final int partition;
    private final RowPublisher publisher;
    private final Consumer<ProducerRecord<byte[], byte[]>> send;
    private final InputGaps gaps;
    private final Map<TableName, StateSeeder> seedings = new HashMap<>();
    private final ControlLookup control;
    private final RowTopicRefiller rowTopics;
    private final TaskInputs inputs;
    private boolean hasMetAll;
    private long comparedAt;
    private long checkedAt;

    public Resyncs(
            Environment environment,
            TaskState task,
            int partition,
            RowPublisher publisher,
            Consumer<ProducerRecord<byte[], byte[]>> send) {
        this.environment = environment;
        this.task = task;
        this.partition = partition;
        this.publisher = publisher;
        this.send = send;
        this.hasMetAll = task.store().get(StoreKeys.ALL_MET) != null;
        this.comparedAt = task.clocks().millis();
        this.control = new ControlLookup(environment);
        this.gaps = new InputGaps(task.store());
        this.inputs = new TaskInputs(environment, partition, gaps);
        this.rowTopics = new RowTopicRefiller(environment, task, partition, this::nextOffset, this::send);
        inputs.open();
    }

    public void take(ControlRecord record) {
        if (record instanceof ControlRecord.Filled report) {
            rowTopics.take(report);
        } else if (record instanceof ControlRecord.Retire request) {
            TableName name = request.table();
            Optional.ofNullable(seedings.remove(name)).ifPresent(StateSeeder::close);
            gaps.forget(changeTopic(name));
            rowTopics.forget(name);
            task.forget(name);
            StateSeeder.forget(task.store(), name);
            LOG.info("Partition {} has forgotten {}, which is retired", partition, name);
        }
    }

    public void beforeChange(String topic, long offset) {
        inputs.open();
        if (gaps.isGapBefore(topic, offset)) {
            healGap(topic);
        }
    }

    /** Called before anything else is done with a table. One that is new here but has a past has lost its state. */
    public void meet(TableDefinition table, long generation) {
        if (!task.tables().generations(table.name()).isEmpty()) {
            return;
        }
        inputs.open();
        // A row topic that cannot be looked into may hold anything.
        boolean hasPast = !publisher.prepare(table)
                || gaps.wasRead(changeTopic(table.name()))
                || StateSeeder.hasEvents(environment, partition, table);
        rowTopics.begin(table.name());
        if (!hasPast) {
            task.tables().learn(table, generation);
            return;
        }
        ControlRecord.Status newest = control.now()
                .newest(table.name())
                .filter(status -> status.generation() >= generation)
                .orElse(new ControlRecord.Status(new UUID(0, 0), table, generation, SnapshotStatus.waiting("")));
        task.tables()
                .addSeeded(newest.table(), newest.generation(), request(newest, "the reconciler has lost its state"));
    }

    private void healGap(String topic) {
        control.now().tables().stream()
                .filter(name -> changeTopic(name).equals(topic))
                .findFirst()
                .ifPresent(name -> ask(name, "Kafka deleted changes in " + topic + " before the reconciler read them"));
    }

    /** Asks for a resync, for a reason that follows "as". */
    public void ask(TableName name, String reason) {
        control.now().newest(name).ifPresent(newest -> {
            meet(newest.table(), newest.generation());
            task.tables().learn(newest.table(), newest.generation());
            task.tables().learn(newest.table(), request(newest, reason));
        });
    }

    /** The offset of the table's next change that this task will read; -1 while a loss before it is not healed. */
    public long nextOffset(TableName name) {
        String topic = changeTopic(name);
        return gaps.hasExpired(topic) ? -1 : gaps.next(topic);
    }

    /**
     * Returns the generation to wait for.
     *
     * @param newest from Kafka, because this task may lag: only a generation that no agent has begun is sure to be whole
     */
    private long request(ControlRecord.Status newest, String reason) {
        if (Generation.isDropped(newest.generation())) {
            return newest.generation();
        }
        ControlRecord.Resync request = ControlRecord.Resync.after(newest, reason);
        LOG.warn("Asking for a resync of {}, as {}", request.table(), reason);
        send(request);
        return request.generation();
    }

    private void send(ControlRecord record) {
        record.records(environment.names(), environment.partitions()).forEach(send);
    }

    public void work(BooleanSupplier timeIsUp) {
        inputs.open();
        boolean more;
        do {
            more = step();
        } while (more && !timeIsUp.getAsBoolean());
        long now = task.clocks().millis();
        if (Math.abs(now - checkedAt) >= CHECK_MILLIS) {
            checkedAt = now;
            task.tables().all().forEach(this::check);
            environment.monitor().blocked(partition, rowTopics.check());
            gaps.save();
        }
        if (Math.abs(now - comparedAt) >= COMPARE_MILLIS) {
            comparedAt = now;
            gaps.compare(environment.topics().offsets().beginningsOfChanges(partition));
        }
        control.closeIfIdle();
    }

    /** Does one small piece of work, so that no transaction lasts long. Returns whether there was any. */
    private boolean step() {
        if (!hasMetAll) {
            meetNext();
            return true;
        }
        Optional<String> expired = gaps.takeExpired();
        expired.ifPresent(this::healGap);
        return expired.isPresent() || seedings.values().stream().anyMatch(StateSeeder::step);
    }

    /** A task without state may have read the control topic in an earlier life, and will not be told again. */
    private void meetNext() {
        ControlLog log = control.now();
        Optional<ControlRecord.Status> unknown = log.tables().stream()
                .filter(name -> task.tables().generations(name).isEmpty())
                .flatMap(name -> log.newest(name).stream())
                .filter(status -> status.table().unsupported().isEmpty())
                .filter(status -> status.stop() == null || Generation.isDropped(status.generation()))
                .findFirst();
        unknown.ifPresent(status -> meet(status.table(), status.generation()));
        if (unknown.isEmpty()) {
            hasMetAll = true;
            task.store().put(StoreKeys.ALL_MET, new byte[0]);
        }
    }

    private void check(StoredTable table) {
        TableName name = table.definition().name();
        switch (table.role()) {
            case SEEDED -> {
                // One at a time, since each has a consumer.
                if (!seedings.containsKey(name)
                        && seedings.values().stream().allMatch(StateSeeder::isDone)
                        && publisher.prepare(table.definition())) {
                    seedings.put(name, new StateSeeder(environment, task, partition, table));
                }
            }
            case SHADOW -> promoteIfComplete(table, seedings.get(name));
            case RETIRED, FORGOTTEN -> task.tables().drain(table);
            case LIVE -> {}
        }
    }

    private void promoteIfComplete(StoredTable shadow, @Nullable StateSeeder seeding) {
        TableName name = shadow.definition().name();
        long next = gaps.next(changeTopic(name));
        boolean isFilled = Generation.isDropped(shadow.generation())
                || task.snapshots().isComplete(name, shadow.generation(), next);
        boolean isSeeded =
                task.tables().shown(name).role() != StoredTable.Role.SEEDED || (seeding != null && seeding.isDone());
        if (isFilled && isSeeded) {
            if (seeding != null) {
                seeding.finish();
                seedings.remove(name);
            }
            task.tables().promote(shadow);
            LOG.info("Every node's snapshot of {} has arrived in partition {}", name, partition);
        }
    }

    private String changeTopic(TableName name) {
        return environment.names().changes(name);
    }

    @Override
    public void close() {
        control.close();
        seedings.values().forEach(StateSeeder::close);
    }
}
