package io.tailrace.admin.topics;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.topics.SharedTopics;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * {@code tailrace repartition}. Services pause while a marker topic exists. All that is partitioned by the prefix's count is
 * deleted meanwhile, and they then do what they do after any loss of it: the reconciler learns from the row topics what sinks
 * hold, and every table is resynced.
 */
public final class Repartitioning {
    private static final int MAX_PARTITIONS = 10_000;

    /** Sources look for the marker, and send a heartbeat, at least every second. */
    private static final Duration SILENCE = Duration.ofSeconds(4);

    private final TopicAdmin admin;
    private final TopicNames names;

    private Repartitioning(KafkaView kafka) {
        this.admin = kafka.admin();
        this.names = kafka.names();
    }

    /**
     * Returns false if the count is that already.
     *
     * @param onStart runs once the services have been told to pause. An interruption after that needs another run
     */
    public static boolean run(PipelineSettings settings, int partitions, Runnable onStart) {
        if (partitions < 1 || partitions > MAX_PARTITIONS) {
            throw new SetupException("--partitions must be from 1 to " + MAX_PARTITIONS + ".");
        }
        try (KafkaView kafka = new KafkaView(settings)) {
            Repartitioning repartitioning = new Repartitioning(kafka);
            if (!kafka.isRepartitioning()) {
                kafka.requireControlTopic();
                if (!repartitioning.start(partitions)) {
                    return false;
                }
            }
            onStart.run();
            repartitioning.awaitPause();
            repartitioning.recreateTopics(partitions);
            return true;
        }
    }

    private boolean start(int partitions) {
        if (admin.describe(shared()).values().stream().allMatch(topic -> topic.partitions() == partitions)) {
            return false;
        }
        TopicDeletion.requirePermission(
                admin, Stream.concat(shared().stream(), ofTables().stream()).toList());
        admin.create(names.repartition(), 1, Map.of());
        return true;
    }

    private void recreateTopics(int partitions) {
        TopicDeletion.delete(admin, ofTables());
        TopicDeletion.delete(admin, shared());
        int created = SharedTopics.ensure(admin, names, partitions).partitions();
        if (created != partitions) {
            throw new SetupException("Another client created " + names.control() + " with " + created
                    + " partitions. Stop it, and run this again.");
        }
        new StoppedTables(admin.settings(), names).restore(partitions);
        TopicDeletion.delete(admin, List.of(names.repartition()));
    }

    private void awaitPause() {
        TopicDeletion.await(
                () -> !TopicDeletion.isReconcilerRunning(admin, names),
                "A reconciler has not paused. Stop it, and run this again.");
        if (admin.describe(names.control()).isPresent()) {
            try (ControlLog control = ControlLog.read(admin.settings())) {
                TopicDeletion.await(() -> isSilent(control), "A source has not paused. Stop it, and run this again.");
                new StoppedTables(admin.settings(), names).save(control);
            }
        }
    }

    private static boolean isSilent(ControlLog control) {
        var before = Map.copyOf(control.heartbeats());
        Deadline deadline = Deadline.after(SILENCE);
        while (!deadline.hasPassed() && control.heartbeats().equals(before)) {
            control.poll(Duration.ofMillis(200));
        }
        return control.heartbeats().equals(before);
    }

    private List<String> shared() {
        return List.of(names.changelog(), names.parked(), names.control());
    }

    /**
     * The change and watermark topics, and the row topics that cannot be kept: a tuple reads back from one with all its fields, and may then
     * belong to another task than the key as it was written. They are filled again.
     */
    private List<String> ofTables() {
        Set<String> all = admin.list();
        Stream<String> changes =
                all.stream().filter(topic -> names.isChanges(topic) || topic.equals(names.watermarks()));
        if (!all.contains(names.control())) {
            return changes.toList();
        }
        try (ControlLog control = ControlLog.read(admin.settings())) {
            Stream<String> rows = control.captured().stream()
                    .filter(status -> status.table().columns(Column.Kind.PARTITION_KEY).stream()
                            .anyMatch(column -> hasFields(column.type())))
                    .map(status -> names.rows(status.table().name()));
            return Stream.concat(changes, rows).toList();
        }
    }

    private static boolean hasFields(CqlType type) {
        return type instanceof CqlType.Tuple
                || type instanceof CqlType.UserType
                || type.parts().stream().anyMatch(Repartitioning::hasFields);
    }
}
