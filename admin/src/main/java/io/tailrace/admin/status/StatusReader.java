package io.tailrace.admin.status;

import io.tailrace.admin.status.Status.Backlog;
import io.tailrace.admin.status.Status.State;
import io.tailrace.admin.status.TopicConsumers.Reader;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.MetricsSettings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** Gathers a {@link Status} from Kafka and Connect. It needs no way to the agents or the reconciler. */
public final class StatusReader {
    /** What a node that has not yet gone to a table's generation is said to wait for. */
    public static final String NOT_BEGUN = "its agent to begin";

    private final PipelineSettings settings;
    private final KafkaView kafka;
    private final Duration maxLag;
    private final InstantSource clock = InstantSource.system();
    private final Map<TableName, Long> parked = new HashMap<>();
    private final Map<String, Backlog> unmerged = new HashMap<>();
    /** By sink, then by topic. */
    private final Map<String, Map<String, Status.Copy>> copies = new LinkedHashMap<>();

    private StatusReader(PipelineSettings settings, KafkaView kafka) {
        this.settings = settings;
        this.kafka = kafka;
        this.maxLag = settings.millis(MetricsSettings.MAX_LAG);
    }

    /** @throws SetupException if Kafka does not tell */
    public static Status take(PipelineSettings settings) {
        try (KafkaView kafka = new KafkaView(settings)) {
            return take(settings, kafka);
        }
    }

    public static Status take(PipelineSettings settings, KafkaView kafka) {
        kafka.requireControlTopic();
        try (ControlLog control = ControlLog.read(settings)) {
            return new StatusReader(settings, kafka).status(control);
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "Cannot read the topics (" + e.getMessage() + "). Check the brokers.", e));
        }
    }

    private Status status(ControlLog control) {
        if (kafka.topics().contains(kafka.names().parked())) {
            try (ParkedTopic topic = new ParkedTopic(settings)) {
                topic.forEachPage(
                        any -> true,
                        entries -> entries.stream()
                                .map(entry -> new TableName(
                                        entry.parked().keyspace(),
                                        entry.parked().table()))
                                .forEach(table -> parked.merge(table, 1L, Long::sum)));
            }
        }
        List<String> notes = new ArrayList<>();
        List<Status.Sink> sinks = new ArrayList<>();
        Reader merger =
                TopicConsumers.reconciler(kafka, control.tables().stream().map(kafka.names()::changes));
        try (ConsumerLag backlogs = new ConsumerLag(settings, kafka, clock)) {
            unmerged.putAll(backlogs.of(merger.group(), merger.topics()));
            List<String> rows = control.tables().stream().map(this::rowTopic).toList();
            for (Reader sink : TopicConsumers.sinks(settings, kafka, rows, notes::add)) {
                Map<String, Backlog> byTopic = backlogs.of(sink.group(), sink.topics());
                if (sink.state() != State.GONE) {
                    copies.put(sink.name(), copies(sink, byTopic));
                }
                sinks.add(new Status.Sink(sink.name(), state(sink, byTopic), sink.tasks(), lag(byTopic)));
            }
        }
        return new Status(
                settings.topicPrefix(),
                NodeStates.of(control, maxLag, clock),
                new Status.Reconciler(state(merger, unmerged), merger.tasks(), lag(unmerged)),
                sinks,
                control.captured().stream()
                        .map(status -> table(control, status))
                        .toList(),
                parked.values().stream().mapToLong(Long::longValue).sum(),
                strayTopics(control),
                kafka.isRepartitioning(),
                notes);
    }

    private String rowTopic(TableName table) {
        return kafka.names().rows(table.keyspace(), table.table());
    }

    private Map<String, Status.Copy> copies(Reader sink, Map<String, Backlog> backlogs) {
        Map<String, SinkNote> notes = kafka.notes(sink.group());
        return sink.topics().stream()
                .collect(Collectors.toMap(
                        topic -> topic,
                        topic -> Status.Copy.of(
                                backlogs.getOrDefault(topic, Backlog.NONE), notes.getOrDefault(topic, SinkNote.NONE))));
    }

    private State state(Reader reader, Map<String, Backlog> byTopic) {
        boolean isAlive = reader.state() == State.RUNNING || reader.state() == State.STARTING;
        return isAlive && lag(byTopic) > maxLag.toMillis() ? State.BEHIND : reader.state();
    }

    private static long lag(Map<String, Backlog> byTopic) {
        return byTopic.values().stream().mapToLong(Backlog::lagMs).max().orElse(0);
    }

    private Status.Table table(ControlLog control, ControlRecord.Status newest) {
        TableName name = newest.table().name();
        CaptureStop stop = control.stop(name).orElse(null);
        long generation = control.generation(name);
        List<Status.Snapshot> snapshots = new ArrayList<>();
        for (UUID node : control.ring()) {
            SnapshotStatus snapshot =
                    control.snapshot(name, node, generation).orElse(SnapshotStatus.waiting(NOT_BEGUN));
            if (stop == null && !snapshot.isDone()) {
                snapshots.add(new Status.Snapshot(
                        node,
                        snapshot.phase().name().toLowerCase(Locale.ROOT),
                        snapshot.percent(),
                        snapshot.describe()));
            }
        }
        TopicNames names = kafka.names();
        Map<String, Status.Copy> sinks = new LinkedHashMap<>();
        copies.forEach((sink, byTopic) -> sinks.compute(sink, (unused, none) -> byTopic.get(rowTopic(name))));
        return new Status.Table(
                name.toString(),
                generation,
                snapshots,
                parked.getOrDefault(name, 0L),
                unmerged.getOrDefault(names.changes(name.keyspace(), name.table()), Backlog.NONE),
                sinks,
                newest.table().excluded(),
                stop);
    }

    private List<String> strayTopics(ControlLog control) {
        Set<String> known = control.tables().stream()
                .flatMap(table -> Stream.of(kafka.names().changes(table), rowTopic(table)))
                .collect(Collectors.toSet());
        return kafka.topics().stream()
                .filter(topic -> kafka.names().isOfATable(topic) && !known.contains(topic))
                .toList();
    }
}
