package io.tailrace.verifier.compare;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.result.ProgressBar;
import io.tailrace.verifier.sinks.VerifiedSink;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The agents, the reconciler and the sinks, as Kafka shows them: what they capture, and how far they are. */
public final class PipelineWaiter implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long HEARTBEAT_MILLIS = 1000;
    /** A sink that did not run at the start may only have been restarting. */
    private static final Duration PATIENCE_WITH_THE_HALTED = Duration.ofSeconds(5);

    private final PipelineSettings settings;
    private final Duration patience;
    private final ProgressBar progress;
    private final Topics topics;
    private final TopicNames names;
    private final ControlLog control;
    private final GroupProgress backlog;

    private PipelineWaiter(PipelineSettings settings, Duration patience, ProgressBar progress, Topics topics) {
        this.settings = settings;
        this.patience = patience;
        this.progress = progress;
        this.topics = topics;
        this.names = topics.names();
        this.control = ControlLog.read(settings);
        this.backlog = new GroupProgress(settings, topics.offsets());
    }

    public static PipelineWaiter open(PipelineSettings settings, Duration patience, ProgressBar progress) {
        if (!Topics.exist(settings)) {
            throw settings.problem(
                    PipelineSettings.TOPIC_PREFIX, "has no topics in this Kafka. Give the agents' prefix.");
        }
        Topics topics = Topics.open(settings);
        try {
            return new PipelineWaiter(settings, patience, progress, topics);
        } catch (RuntimeException e) {
            topics.close();
            throw e;
        }
    }

    /** As the agents define them, and so without the columns that they exclude. No name stands for all. */
    public List<TableDefinition> tables(List<String> wanted) {
        List<ControlRecord.Status> tables = wanted.isEmpty()
                ? control.captured()
                : wanted.stream()
                        .distinct()
                        .map(name -> control.require(name, names.prefix()))
                        .toList();
        if (tables.isEmpty()) {
            throw new SetupException("No agent with the prefix " + names.prefix() + " captures a table. Check "
                    + PipelineSettings.TOPIC_PREFIX + ", and set cdc = true on one.");
        }
        return tables.stream().map(ControlRecord.Status::table).toList();
    }

    public Optional<CaptureStop> stop(TableDefinition table) {
        return control.stop(table.name());
    }

    public String rowTopic(TableDefinition table) {
        return names.rows(table.name().keyspace(), table.name().table());
    }

    RepairRequests requests() {
        return new RepairRequests(settings, topics);
    }

    public SchemaRegistry registry() {
        return settings.registry();
    }

    RowTopicWatch watch(TableDefinition table, Map<ByteString, SuspectRow> suspects) {
        return new RowTopicWatch(settings, rowTopic(table), ends(rowTopic(table)), suspects);
    }

    /** Tells whether the patience has run out since this call. */
    BooleanSupplier deadline() {
        return after(patience);
    }

    /** Waits until all that was written or asked for before now is in the sinks. Returns what holds up each that lacks some. */
    Map<VerifiedSink, String> awaitDelivery(TableDefinition table, List<VerifiedSink> sinks) {
        Optional<String> upstream = awaitRowEvents(table);
        List<Long> ends = ends(rowTopic(table));
        Map<VerifiedSink, String> behind = new HashMap<>();
        for (VerifiedSink sink : sinks) {
            boolean runs = sink.connector().isRunning();
            upstream.or(() -> await(
                            "the sink " + sink.name() + (runs ? "" : ", which does not run"),
                            runs ? patience : PATIENCE_WITH_THE_HALTED,
                            () -> backlog.hasRead(sink.connector().groupId(), rowTopic(table), ends)))
                    .ifPresent(delay -> behind.put(sink, delay));
        }
        return behind;
    }

    private Optional<String> awaitRowEvents(TableDefinition table) {
        control.catchUp();
        // The nodes' time, should this machine's clock be behind theirs.
        long now = control.heartbeats().values().stream()
                .mapToLong(beat -> beat.sentAt() + HEARTBEAT_MILLIS)
                .reduce(System.currentTimeMillis(), Math::max);
        String changes = names.changes(table.name().keyspace(), table.name().table());
        return await(
                        "the agents",
                        patience,
                        () -> onEveryNode(node -> heartbeat(node)
                                .filter(beat -> beat.caughtUpTo() >= now)
                                .isPresent()))
                .or(() -> isDefinedAs(table)
                        ? Optional.empty()
                        : Optional.of("The table has changed meanwhile. Verify it again."))
                .or(() -> await("a snapshot", patience, () -> hasSnapshot(table.name(), 0)))
                .or(() -> awaitReconciler(changes))
                .or(() -> awaitReconciler(names.control()));
    }

    private Optional<String> awaitReconciler(String topic) {
        List<Long> ends = ends(topic);
        return await("the reconciler", patience, () -> backlog.hasRead(names.reconciler(), topic, ends));
    }

    private boolean isDefinedAs(TableDefinition table) {
        TableDefinition now = control.newest(table.name()).orElseThrow().table();
        return now.id().equals(table.id()) && now.visibleColumns().equals(table.visibleColumns());
    }

    /** Returns when every node has finished its snapshot, however long that takes while their agents are heard from. */
    public void resync(TableDefinition table) {
        control.catchUp();
        TableName name = table.name();
        ControlRecord.Resync request =
                ControlRecord.Resync.after(control.newest(name).orElseThrow(), "tailrace verify");
        requests().send(List.of(request));
        while (!hasSnapshot(name, request.generation())) {
            control.poll(POLL);
            for (UUID node : control.ring()) {
                Optional<SnapshotStatus> snapshot = control.snapshot(name, node, control.generation(name));
                long silence = System.currentTimeMillis()
                        - heartbeat(node).map(ControlRecord.Heartbeat::sentAt).orElse(0L);
                if (silence > patience.toMillis()
                        || snapshot.filter(status -> status.phase() == SnapshotStatus.Phase.FAILED)
                                .isPresent()) {
                    throw new SetupException(
                            "A resync was asked for, and node " + node + " does not get on with it. Follow"
                                    + " it with tailrace snapshot --status " + name + ", and then verify again.");
                }
                snapshot.filter(status -> !status.isDone())
                        .ifPresent(status -> progress.say(name + ": resync " + status.describe()));
            }
        }
    }

    private boolean hasSnapshot(TableName table, long least) {
        long generation = Math.max(least, control.generation(table));
        return onEveryNode(node -> control.snapshot(table, node, generation)
                .filter(SnapshotStatus::isDone)
                .isPresent());
    }

    private boolean onEveryNode(Predicate<UUID> condition) {
        return !control.ring().isEmpty() && control.ring().stream().allMatch(condition);
    }

    private Optional<ControlRecord.Heartbeat> heartbeat(UUID node) {
        return Optional.ofNullable(control.heartbeats().get(node));
    }

    private List<Long> ends(String topic) {
        try {
            return topics.offsets().ends(topic);
        } catch (KafkaUnavailableException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                throw new SetupException(
                        "Rows differ, and there is no topic " + topic + ". See the reconciler's and the agents' logs.",
                        e);
            }
            throw e;
        }
    }

    /** Returns the complaint, if the time runs out. */
    private Optional<String> await(String what, Duration limit, BooleanSupplier condition) {
        BooleanSupplier isLate = after(limit);
        while (!condition.getAsBoolean()) {
            if (isLate.getAsBoolean()) {
                return Optional.of("Waited " + limit.toSeconds() + " s for " + what
                        + ". See tailrace status, or raise --timeout.");
            }
            progress.say("Looking again at rows that differ: waiting for " + what);
            control.poll(POLL);
        }
        return Optional.empty();
    }

    private static BooleanSupplier after(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        return () -> System.nanoTime() - end >= 0;
    }

    @Override
    public void close() {
        backlog.close();
        control.close();
        topics.close();
    }
}
