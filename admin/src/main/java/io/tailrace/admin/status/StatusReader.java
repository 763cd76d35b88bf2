package io.tailrace.admin.status;

import io.tailrace.admin.kafka.ConsumerLag;
import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.kafka.KafkaView;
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
import java.util.function.Function;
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
    private final Map<String, Backlog> unmerged = new HashMap<>();
    /** By row topic, then by sink. */
    private final Map<String, Map<String, Status.Copy>> copies = new HashMap<>();

    private StatusReader(KafkaView kafka, ControlLog control) {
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
                ConsumerLag lag = new ConsumerLag(settings, FETCH_TIMEOUT)) {
            return new StatusReader(kafka, control).status(lag);
        } catch (KafkaException e) {
            throw KafkaView.failure("read the topics", e);
        }
    }

    private Status status(ConsumerLag lag) {
        if (kafka.topics().containsKey(names.parked())) {
            ParkedEntries.list(
                    settings,
                    null,
                    entry -> parked.merge(
                            new TableName(
                                    entry.parked().keyspace(), entry.parked().table()),
                            1L,
                            Long::sum));
        }
        // Before any group's offsets, or what was written in between would count as lag.
        Map<TopicPartition, Long> ends = kafka.ends(topic -> true);
        TopicConsumers consumers = new TopicConsumers(kafka);
        Function<Reader, Map<String, Backlog>> unread = reader -> {
            Map<TopicPartition, Long> own = new HashMap<>(ends);
            own.keySet().removeIf(partition -> !reader.topics().contains(partition.topic()));
            return lag.between(consumers.offsets(reader.group()), own);
        };
        Reader reconciler = consumers.reconciler(control.tables().stream().map(names::changes));
        unmerged.putAll(unread.apply(reconciler));
        long reconcilerLag = Backlog.total(unmerged).lagMs();
        List<String> notes = new ArrayList<>();
        List<Status.Sink> sinks = new ArrayList<>();
        for (Reader sink :
                consumers.sinks(control.tables().stream().map(names::rows).toList(), notes::add)) {
            Map<String, Backlog> byTopic = unread.apply(sink);
            for (String topic : sink.state() == State.GONE ? List.<String>of() : sink.topics()) {
                SinkNote note = consumers.offsets(sink.group()).note(topic);
                copies.computeIfAbsent(topic, unused -> new LinkedHashMap<>())
                        .put(sink.name(), new Status.Copy(byTopic.getOrDefault(topic, Backlog.NONE), note));
            }
            long lagMs = Backlog.total(byTopic).lagMs();
            sinks.add(new Status.Sink(sink.name(), state(sink, lagMs), sink.tasks(), lagMs));
        }
        return new Status(
                names.prefix(),
                NodeStates.of(control, maxLag),
                new Status.Reconciler(state(reconciler, reconcilerLag), reconciler.tasks(), reconcilerLag),
                sinks,
                control.captured().stream().map(this::table).toList(),
                parked.values().stream().mapToLong(Long::longValue).sum(),
                strayTopics(),
                kafka.isRepartitioning(),
                notes);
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
                unmerged.getOrDefault(names.changes(name), Backlog.NONE),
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
