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
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

    private static final Duration USUAL_RELAY = Duration.ofSeconds(2);

    public final TaskInputs inputs;
    public final RowTopicRefiller refiller;

    private final Environment environment;
    private final TaskState task;

    private final RowPublisher publisher;
    private final Consumer<ProducerRecord<byte[], byte[]>> out;

    private final Map<TableName, StateSeeder> seeders = new HashMap<>();
    private final Interval checks = new Interval(Duration.ofMillis(500));
    private final Interval comparisons = new Interval(Duration.ofMinutes(1));
    private final Interval controlUse = new Interval(Duration.ofSeconds(5));
    private @Nullable ControlLog control;
    private Map<String, String> blocked = Map.of();
    private boolean knowsAllTables;

    public Resyncs(
            Environment environment,
            TaskState task,
            RowPublisher publisher,
            Consumer<ProducerRecord<byte[], byte[]>> out) {
        this.environment = environment;
        this.task = task;

        this.publisher = publisher;
        this.out = out;
        this.knowsAllTables = task.store().get(StoreKeys.ALL_KNOWN) != null;
        this.inputs = new TaskInputs(environment, task);
        this.refiller = new RowTopicRefiller(environment, task, inputs, this::send);
        comparisons.restart(task.clock().millis());
        inputs.open();
    }

    public void take(ControlRecord record) {
        if (record instanceof ControlRecord.Filled report) {
            refiller.take(report);
        } else if (record instanceof ControlRecord.ChangeTopic topic && inputs.gaps.isOther(topic.name(), topic.id())) {
            ask(topic.table(), "a source wrote to a topic " + topic.name() + " that has been deleted");
        } else if (record instanceof ControlRecord.Retire request) {
            TableName name = request.table();
            Optional.ofNullable(seeders.remove(name)).ifPresent(StateSeeder::close);
            StateSeeder.forget(task.store(), name);
            inputs.gaps.forget(environment.names().changes(name));
            refiller.forget(name);
            task.forget(name);
            LOG.info("Partition {} has forgotten {}, which is retired", task.partition(), name);
        }
    }

    public void beforeChange(String topic, long offset) {
        inputs.open();
        if (inputs.gaps.isGapBefore(topic, offset)) {
            healGap(topic);
        }
    }

    /** Called before anything else is done with a table. One that is new here but has a past has lost its state. */
    public void ensureKnown(TableDefinition table, long generation) {
        if (!task.tables().generations(table.name()).isEmpty()) {
            return;
        }
        inputs.open();
        // A row topic that cannot be looked into may hold anything.
        boolean hasPast = !publisher.prepare(table)
                || inputs.gaps.wasRead(environment.names().changes(table.name()))
                || StateSeeder.hasEvents(environment, task.partition(), table.name());
        refiller.begin(table.name());
        if (!hasPast) {
            task.tables().learn(table, generation);
            return;
        }
        ControlRecord.Status newest = controlNow()
                .newest(table.name())
                .filter(status -> status.generation() >= generation)
                .orElse(new ControlRecord.Status(new UUID(0, 0), table, generation, SnapshotStatus.waiting("")));
        long resync = request(newest, "the reconciler has lost its state");
        task.tables().addSeeded(newest.table(), newest.generation(), resync);
    }

    private void healGap(String topic) {
        controlNow().tables().stream()
                .filter(name -> environment.names().changes(name).equals(topic))
                .findFirst()
                .ifPresent(name -> ask(name, "Kafka deleted changes in " + topic + " before the reconciler read them"));
    }

    /** Asks for a resync, for a reason that follows "as". */
    public void ask(TableName name, String reason) {
        controlNow().newest(name).ifPresent(newest -> ask(newest, reason));
    }

    /** The same of every table that is being captured. */
    public void askForAll(String reason) {
        ControlLog log = controlNow();
        for (TableName name : List.copyOf(task.tables().names())) {
            log.newest(name).filter(newest -> newest.stop() == null).ifPresent(newest -> ask(newest, reason));
        }
    }

    private void ask(ControlRecord.Status newest, String reason) {
        ensureKnown(newest.table(), newest.generation());
        task.tables().learn(newest.table(), newest.generation());
        task.tables().learn(newest.table(), request(newest, reason));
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
        record.records(environment.names(), environment.partitions()).forEach(out);
    }

    /** The control topic as it is in Kafka, which this task may lag behind. Its consumer lives only while it is in use. */
    private ControlLog controlNow() {
        if (control == null) {
            control = new ControlLog(
                    environment.readers().apply(environment.names().control(), Map.of(0, 0L)));
        }
        control.catchUp();
        controlUse.restart(task.clock().millis());
        return control;
    }

    public void work(BooleanSupplier timeIsUp) {
        inputs.open();
        boolean more;
        do {
            more = step();
        } while (more && !timeIsUp.getAsBoolean());
        long now = task.clock().millis();
        if (checks.tick(now)) {
            task.tables().all().forEach(this::check);
            blocked = refiller.check();
            inputs.gaps.save();
        }
        if (comparisons.tick(now)) {
            inputs.gaps.compare(environment.topics().offsets().beginningsOfChanges(task.partition()));
        }
        if (control != null && controlUse.isDue(now)) {
            control.close();
            control = null;
        }
    }

    /** The topics of its tables that Kafka refuses, with the reasons. */
    public Map<String, String> blocked() {
        return blocked;
    }

    /** Does one small piece of work, so that no transaction lasts long. Returns whether there was any. */
    private boolean step() {
        if (!knowsAllTables) {
            learnNextTable();
            return true;
        }
        Optional<String> expired = inputs.gaps.takeExpired();
        expired.ifPresent(this::healGap);
        return expired.isPresent() || seeders.values().stream().anyMatch(StateSeeder::step);
    }

    /** A task without state may have read the control topic in an earlier life, and will not be told again. */
    private void learnNextTable() {
        ControlLog log = controlNow();
        Optional<ControlRecord.Status> unknown = log.tables().stream()
                .filter(name -> task.tables().generations(name).isEmpty())
                .flatMap(name -> log.newest(name).stream())
                .filter(status -> status.table().unsupported().isEmpty())
                .filter(status -> status.stop() == null || Generation.isDropped(status.generation()))
                .findFirst();
        unknown.ifPresent(status -> ensureKnown(status.table(), status.generation()));
        if (unknown.isEmpty()) {
            // A table without a past gets no resync, so no node is going to repeat its report.
            for (TableName name : task.tables().names()) {
                log.reports(name)
                        .forEach(
                                (node, report) -> task.snapshots().takeIfUnknown(name, node, report, task.partition()));
            }
            knowsAllTables = true;
            task.store().put(StoreKeys.ALL_KNOWN, new byte[0]);
        }
    }

    private void check(StoredTable table) {
        TableName name = table.name();
        switch (table.role()) {
            case SEEDED -> {
                // One at a time, since each has a consumer.
                if (!seeders.containsKey(name)
                        && seeders.values().stream().allMatch(StateSeeder::isDone)
                        && publisher.prepare(table.definition())) {
                    seeders.put(name, new StateSeeder(environment, task, table));
                }
            }
            case SHADOW -> promoteIfComplete(table, seeders.get(name));
            case RETIRED, FORGOTTEN -> task.tables().drain(table);
            case LIVE -> {}
        }
    }

    private void promoteIfComplete(StoredTable shadow, @Nullable StateSeeder seeder) {
        TableName name = shadow.name();
        boolean isFilled = Generation.isDropped(shadow.generation())
                || (task.snapshots().isComplete(name, shadow.generation(), inputs.next(name))
                        && lacksNoNewNode(shadow));
        boolean isSeeded =
                task.tables().shown(name).role() != StoredTable.Role.SEEDED || (seeder != null && seeder.isDone());
        if (isFilled && isSeeded) {
            if (seeders.remove(name) != null) {
                StateSeeder.forget(task.store(), name);
            }
            task.tables().promote(shadow);
            LOG.info("Every node's snapshot of {} has arrived in partition {}", name, task.partition());
        }
    }

    /**
     * The members come through the first task, and the nodes' reports do not. While that task lags, a node may have joined and taken
     * ranges that the others' snapshots then lacked.
     */
    private boolean lacksNoNewNode(StoredTable shadow) {
        if (!Interval.hasElapsed(
                USUAL_RELAY,
                task.clock().sources().latest().heardAt(),
                task.clock().millis())) {
            return true;
        }
        Set<UUID> ring = controlNow().ring();
        return task.clock().sources().nodes().containsAll(ring)
                || task.snapshots().isComplete(shadow.name(), shadow.generation(), ring, inputs.next(shadow.name()));
    }

    @Override
    public void close() {
        Optional.ofNullable(control).ifPresent(ControlLog::close);
        seeders.values().forEach(StateSeeder::close);
    }
}
