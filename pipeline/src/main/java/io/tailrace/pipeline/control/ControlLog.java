package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/** What the control topic says, as far as it has been read. Not for several threads. */
public final class ControlLog implements AutoCloseable {
    /** One node's last word on a table. */
    public record Report(
            UUID tableId,
            long generation,
            SnapshotStatus snapshot,
            @Nullable CaptureStop stop) {}

    private final TopicLogReader reader;
    private final Map<TableName, Map<UUID, Report>> reports = new HashMap<>();
    private final Map<TableName, ControlRecord.Status> newest = new HashMap<>();
    private final Map<TableName, ControlRecord.Resync> requests = new HashMap<>();
    private final Map<TableName, Map<Integer, Long>> filledGenerations = new HashMap<>();

    private final Map<UUID, KeyShare> keyShares = new HashMap<>();
    private final Set<String> keys = new HashSet<>();
    private final Ring ring = new Ring();
    private long progress;
    private boolean areSnapshotsPaused;

    private final @Nullable Supplier<TopicLogReader> committedReaders;
    private @Nullable TopicLogReader committed;
    private boolean mayHaveNewReports = true;

    /** @param reader at the start of one partition. Nothing is read yet. */
    public ControlLog(TopicLogReader reader) {
        this(reader, null);
    }

    /** @param committedReaders gives a reader for the tasks' reports, if the first one also reads aborted records */
    private ControlLog(TopicLogReader reader, @Nullable Supplier<TopicLogReader> committedReaders) {
        this.reader = reader;
        this.committedReaders = committedReaders;
    }

    /**
     * A reader that does not wait for transactions. A reconciler nearly always has one open here, and one that dies would hide
     * the sources' records for a minute. Of its own records, only a {@link ControlRecord.Filled} is false when it is aborted.
     */
    public static TopicLogReader uncommittedReader(PipelineSettings settings, Map<Integer, Long> from) {
        return new TopicLogReader(
                settings, KafkaClients.consumer(settings, IsolationLevel.READ_UNCOMMITTED), topicOf(settings), from);
    }

    private static String topicOf(PipelineSettings settings) {
        return new TopicNames(settings.topicPrefix()).control();
    }

    /** Reads the first partition up to the present. It alone has the heartbeats and the tasks' reports. */
    public static ControlLog read(PipelineSettings settings) {
        return read(settings, 0);
    }

    /** Reads the last partition, so that no source has to read every other one's heartbeats. */
    public static ControlLog readForSource(Topics topics) {
        return read(topics.admin().settings(), topics.partitions() - 1);
    }

    private static ControlLog read(PipelineSettings settings, int partition) {
        Map<Integer, Long> from = Map.of(partition, 0L);
        ControlLog log = new ControlLog(
                uncommittedReader(settings, from), () -> new TopicLogReader(settings, topicOf(settings), from));
        try {
            log.catchUp();
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    public void catchUp() {
        mayHaveNewReports = true;
        reader.readToEnd(this::take);
    }

    /** Takes in what has arrived within the wait. */
    public void poll(Duration wait) {
        mayHaveNewReports = true;
        reader.poll(wait, this::take);
    }

    private void take(ConsumerRecord<byte[], byte[]> raw) {
        if (raw.value() == null && raw.key() != null) {
            forget(new String(raw.key(), UTF_8).split("/", -1));
            return;
        }
        ControlRecord record = parse(raw);
        if (record != null) {
            keys.add(record.key());
        }
        if (record instanceof ControlRecord.Status status) {
            TableName name = status.table().name();
            reports.computeIfAbsent(name, unused -> new HashMap<>())
                    .put(
                            status.node(),
                            new Report(status.table().id(), status.generation(), status.snapshot(), status.stop()));
            newest.merge(name, status, (old, next) -> next.generation() >= old.generation() ? next : old);
        } else if (record instanceof ControlRecord.Resync request) {
            requests.merge(request.table(), request, (old, next) -> next.generation() >= old.generation() ? next : old);
        } else if (record instanceof Heartbeat beat) {
            ring.take(beat);
        } else if (record instanceof Progress report) {
            progress = report.until();
        } else if (record instanceof ControlRecord.Filled report && committedReaders == null) {
            take(report);
        } else if (record instanceof ControlRecord.Pause pause) {
            areSnapshotsPaused = pause.isPaused();
        } else if (record instanceof KeyShare share) {
            keyShares.put(share.node(), share);
        }
    }

    private static @Nullable ControlRecord parse(ConsumerRecord<byte[], byte[]> raw) {
        try {
            return ControlRecord.parse(raw.key(), raw.value()).orElse(null);
        } catch (IllegalArgumentException notOurs) {
            // The reconciler reads the same record, and logs it.
            return null;
        }
    }

    private void take(ControlRecord.Filled report) {
        filledGenerations
                .computeIfAbsent(report.table(), unused -> new HashMap<>())
                .put(report.task(), report.generation());
    }

    private void readCommittedReports() {
        if (committedReaders != null && mayHaveNewReports) {
            committed = committed != null ? committed : committedReaders.get();
            committed.readToEnd(raw -> {
                String key = raw.key() == null ? "" : new String(raw.key(), UTF_8);
                if (key.startsWith(ControlRecord.Filled.KIND) && raw.value() == null) {
                    filledGenerations.keySet().removeIf(table -> key.endsWith("/" + table));
                } else if (key.startsWith(ControlRecord.Filled.KIND)
                        && parse(raw) instanceof ControlRecord.Filled report) {
                    take(report);
                }
            });
            mayHaveNewReports = false;
        }
    }

    /** Only a retirement removes a status, and it removes all of that table's. */
    private void forget(String[] key) {
        if (key[0].equals(ControlRecord.Status.KIND)) {
            List.of(reports, newest, requests, filledGenerations)
                    .forEach(map ->
                            map.keySet().removeIf(table -> table.toString().equals(key[key.length - 1])));
        }
    }

    /** The nodes whose last word is that they publish the table, but for those that have left the ring. */
    public Set<UUID> capturers(TableName table) {
        Set<UUID> nodes = new TreeSet<>();
        reports(table).forEach((node, report) -> {
            boolean hasLeft = heartbeats().containsKey(node) && !ring.nodes().contains(node);
            if (report.stop() == null && !Generation.isDropped(report.generation()) && !hasLeft) {
                nodes.add(node);
            }
        });
        return nodes;
    }

    /** The records that remove all word of a table from every partition. The statuses go last. */
    public List<ProducerRecord<byte[], byte[]>> tombstones(TableName table, TopicNames names, int partitions) {
        return keys.stream()
                .filter(key -> key.endsWith("/" + table))
                .sorted(Comparator.comparing(key -> key.startsWith(ControlRecord.Status.KIND)))
                .flatMap(key -> IntStream.range(0, partitions)
                        .mapToObj(number ->
                                new ProducerRecord<byte[], byte[]>(names.control(), number, key.getBytes(UTF_8), null)))
                .toList();
    }

    /** Why a table is not captured. One node that cannot publish it is enough to leave its copies wrong. */
    public Optional<CaptureStop> stop(TableName table) {
        return ring().stream()
                .flatMap(node -> Optional.ofNullable(reports(table).get(node)).map(Report::stop).stream())
                .filter(stop -> stop.kind() == CaptureStop.Kind.IMPOSSIBLE)
                .findFirst()
                .or(() -> newest(table).map(ControlRecord.Status::stop));
    }

    public Set<TableName> tables() {
        return newest.keySet();
    }

    /** By node. */
    public Map<UUID, Report> reports(TableName table) {
        return reports.getOrDefault(table, Map.of());
    }

    /** The status with the highest generation. */
    public Optional<ControlRecord.Status> newest(TableName table) {
        return Optional.ofNullable(newest.get(table));
    }

    public Optional<ControlRecord.Resync> request(TableName table) {
        return Optional.ofNullable(requests.get(table));
    }

    /** The highest generation of a known table that a node has reached or been asked for. */
    public long generation(TableName table) {
        return Math.max(
                newest(table).orElseThrow().generation(),
                request(table).map(ControlRecord.Resync::generation).orElse(Generation.NONE));
    }

    /**
     * How many reconciler tasks have yet to emit all of a known table's latest snapshot, with the deletes of the rows that it
     * did not confirm. Once that is none, the row topic has committed all those events.
     *
     * @param partitions the control topic's count, which is that of the tasks
     */
    public long unfinishedTasks(TableName table, int partitions) {
        readCommittedReports();
        Map<Integer, Long> filled = filledGenerations.getOrDefault(table, Map.of());
        long latest = generation(table);
        return IntStream.range(0, partitions)
                .filter(task -> filled.getOrDefault(task, Generation.NONE) < latest)
                .count();
    }

    public boolean areSnapshotsPaused() {
        return areSnapshotsPaused;
    }

    /** Empty until the node has gone to that generation. */
    public Optional<SnapshotStatus> snapshot(TableName table, UUID node, long generation) {
        return Optional.ofNullable(reports(table).get(node))
                .filter(report -> report.generation() == generation)
                .map(Report::snapshot);
    }

    /** Each node's latest. */
    public Map<UUID, Heartbeat> heartbeats() {
        return ring.heartbeats();
    }

    /** The nodes that hold the watermarks back before this time, in order. */
    public List<UUID> behind(long time) {
        return ring.running().stream()
                .filter(node -> ring.caughtUpTo(node) < time)
                .sorted()
                .toList();
    }

    /** Kafka has all that the running nodes logged before this time, and their statuses up to then have been read. */
    public long caughtUpTo() {
        return Math.max(progress, ring.caughtUpTo());
    }

    /** Each node's latest. */
    public Collection<KeyShare> keyShares() {
        return keyShares.values();
    }

    /** The nodes that the reconciler waits for, with or without an agent, in order. */
    public Set<UUID> ring() {
        return new TreeSet<>(ring.nodes());
    }

    /** The newest status of each table that has not been dropped, by name. */
    public List<ControlRecord.Status> captured() {
        return newest.values().stream()
                .filter(status -> !Generation.isDropped(status.generation()))
                .sorted(Comparator.comparing(status -> status.table().name().toString()))
                .toList();
    }

    /**
     * The newest status of the table that a user has named.
     *
     * @throws SetupException if no agent captures it
     */
    public ControlRecord.Status require(String name, String prefix) {
        List<ControlRecord.Status> captured = captured();
        List<String> names = captured.stream()
                .map(status -> status.table().name().toString())
                .toList();
        if (!names.contains(name)) {
            throw new SetupException("No agent with the prefix " + prefix + " captures " + name + ". "
                    + NameSuggestions.nearest(name, names, 3)
                            .map(near -> "Did you mean " + near + "?")
                            .orElse("Set cdc = true on it, and check the agents' include and exclude lists."));
        }
        return captured.get(names.indexOf(name));
    }

    @Override
    public void close() {
        reader.close();
        if (committed != null) {
            committed.close();
        }
    }
}
