package io.tailrace.admin.status;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.ConsumerLag;
import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.kafka.WatermarkReader;
import io.tailrace.admin.status.Status.Completeness;
import io.tailrace.admin.status.Status.State;
import io.tailrace.admin.status.TopicConsumers.Reader;
import io.tailrace.agent.ParkedEntries;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.MetricsSettings;
import java.time.Duration;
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
import org.apache.kafka.common.TopicPartition;

/** Gathers a {@link Status} from Kafka and Connect. It needs no connection to the agents or the reconciler. */
public final class StatusReader {
    /** What a node that has not yet gone to a table's generation is said to wait for. */
    public static final String NOT_BEGUN = "its agent to begin";

    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(20);

    private final KafkaView kafka;
    private final PipelineSettings settings;
    private final TopicNames names;
    private final ControlLog control;
    private final Duration maxLag;
    private final Map<TableName, Long> parked = new HashMap<>();
    private final Map<TopicPartition, Backlog> unmerged = new HashMap<>();
    private final WatermarkReader watermarks;
    private long watermarksReadAt;
    /** By row topic, then by sink. */
    private final Map<String, Map<String, Status.Copy>> copies = new HashMap<>();

    private StatusReader(KafkaView kafka, ControlLog control, WatermarkReader watermarks) {
        this.watermarks = watermarks;
        this.kafka = kafka;
        this.settings = kafka.admin().settings();
        this.names = kafka.names();
        this.control = control;
        this.maxLag = settings.millis(MetricsSettings.MAX_LAG);
    }

    public static Status read(KafkaView kafka) {
        kafka.requireControlTopic();
        PipelineSettings settings = kafka.admin().settings();
        try (ControlLog control = ControlLog.read(settings);
                ConsumerLag lag = new ConsumerLag(settings, FETCH_TIMEOUT);
                WatermarkReader watermarks = new WatermarkReader(kafka.admin(), kafka.names())) {
            return new StatusReader(kafka, control, watermarks).status(lag);
        } catch (KafkaException e) {
            throw KafkaView.failure("read the topics", e);
        }
    }

    /** With clients that the caller keeps between readings. */
    static Status read(KafkaView kafka, ControlLog control, ConsumerLag lag, WatermarkReader watermarks) {
        return new StatusReader(kafka, control, watermarks).status(lag);
    }

    /** By table. */
    public static Map<TableName, Long> countParked(PipelineSettings settings) {
        Map<TableName, Long> parked = new HashMap<>();
        ParkedEntries.list(
                settings,
                null,
                entry -> parked.merge(
                        new TableName(entry.parked().keyspace(), entry.parked().table()), 1L, Long::sum));
        return parked;
    }

    private Status status(ConsumerLag lag) {
        if (kafka.topics().containsKey(names.parked())) {
            parked.putAll(countParked(settings));
        }
        List<String> notes = new ArrayList<>();
        List<String> rowTopics = control.tables().stream().map(names::rows).toList();
        TopicConsumers consumers = new TopicConsumers(kafka);
        Reader reconciler = consumers.reconciler(control.tables().stream().map(names::changes));
        List<Reader> readers = consumers.sinks(rowTopics, notes::add);
        try {
            watermarks.catchUp(rowTopics);
        } catch (SetupException e) {
            notes.add("The row topics' watermarks are not shown. " + e.getMessage());
        }
        watermarksReadAt = System.currentTimeMillis();
        // Before any group's offsets, or what was written in between would count as lag.
        Map<TopicPartition, Long> ends = kafka.ends(topic -> !topic.equals(names.watermarks()));
        ConsumerGroups groups = new ConsumerGroups(kafka.admin());
        unmerged.putAll(lag.between(groups.offsets(reconciler.group()), endsFor(reconciler, ends)));
        long reconcilerLag = Backlog.total(unmerged).lagMs();
        List<Status.Sink> sinks = readers.stream()
                .map(sink -> sink(sink, groups.offsets(sink.group()), lag, endsFor(sink, ends)))
                .toList();
        List<Status.Table> tables = control.captured().stream().map(this::table).toList();
        Completeness merged = Completeness.least(tables.stream().map(Status.Table::completeness));
        return new Status(
                names.prefix(),
                NodeStates.of(control, maxLag),
                new Status.Reconciler(state(reconciler, reconcilerLag), reconciler.tasks(), reconcilerLag, merged),
                sinks,
                tables,
                parked.values().stream().mapToLong(Long::longValue).sum(),
                strayTopics(),
                kafka.isRepartitioning(),
                notes);
    }

    private static Map<TopicPartition, Long> endsFor(Reader reader, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> own = new HashMap<>(ends);
        own.keySet().removeIf(partition -> !reader.topics().contains(partition.topic()));
        return own;
    }

    private Status.Sink sink(
            Reader sink, ConsumerGroups.Offsets offsets, ConsumerLag lag, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Backlog> unread = lag.between(offsets, ends);
        List<Completeness> captured = new ArrayList<>();
        for (String topic : sink.topics()) {
            SinkNote note = offsets.note(topic);
            Completeness completeness = note.watermark() != SinkNote.UNTOLD
                    ? Completeness.of(note.watermark(), offsets.askedAt())
                    : Completeness.of(
                            watermarks.timeAt(
                                    topic,
                                    where -> ends.getOrDefault(where, -1L)
                                            - unread.getOrDefault(where, Backlog.NONE)
                                                    .events()),
                            watermarksReadAt);
            if (watermarks.time(topic) > 0) {
                captured.add(completeness);
            }
            if (sink.state() != State.GONE) {
                copies.computeIfAbsent(topic, unused -> new LinkedHashMap<>())
                        .put(sink.name(), new Status.Copy(Backlog.ofTopic(unread, topic), note, completeness));
            }
        }
        long lagMs = Backlog.total(unread).lagMs();
        State state = state(sink, lagMs - offsets.allowance().toMillis());
        return new Status.Sink(sink.name(), state, sink.tasks(), lagMs, Completeness.least(captured.stream()));
    }

    private State state(Reader reader, long lagMs) {
        boolean isAlive = reader.state() == State.RUNNING || reader.state() == State.STARTING;
        return isAlive && lagMs > maxLag.toMillis() ? State.BEHIND : reader.state();
    }

    private Status.Table table(ControlRecord.Status newest) {
        TableName name = newest.table().name();
        CaptureStop stop = control.stop(name).orElse(null);
        long generation = control.generation(name);
        List<Status.Snapshot> snapshots = new ArrayList<>();
        for (UUID node : control.ring()) {
            SnapshotStatus snapshot =
                    control.snapshot(name, node, generation).orElse(SnapshotStatus.waiting(NOT_BEGUN));
            if (stop == null && !snapshot.isDone()) {
                String phase = snapshot.phase().name().toLowerCase(Locale.ROOT);
                snapshots.add(new Status.Snapshot(node, phase, snapshot.percent(), snapshot.describe()));
            }
        }
        return new Status.Table(
                name.toString(),
                generation,
                snapshots,
                stop == null ? control.unfinishedTasks(name, kafka.partitions()) : 0,
                stop == null && kafka.isFilling(names.rows(name)),
                parked.getOrDefault(name, 0L),
                watermarks.withheld(names.rows(name)),
                Completeness.of(watermarks.time(names.rows(name)), watermarksReadAt),
                Backlog.ofTopic(unmerged, names.changes(name)),
                copies.getOrDefault(names.rows(name), Map.of()),
                newest.table().excluded(),
                stop);
    }

    private List<String> strayTopics() {
        Set<String> known = control.tables().stream()
                .flatMap(table -> Stream.of(names.changes(table), names.rows(table)))
                .collect(Collectors.toSet());
        return kafka.topics().keySet().stream()
                .filter(topic -> names.isOfATable(topic) && !known.contains(topic))
                .toList();
    }
}
