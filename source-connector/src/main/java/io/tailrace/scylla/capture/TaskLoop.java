package io.tailrace.scylla.capture;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Throttle;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.publish.ChangeTopicKeeper;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.offsets.StoredOffset;
import io.tailrace.scylla.publish.ConnectOutbox;
import io.tailrace.scylla.publish.TaskParking;
import io.tailrace.scylla.publish.TaskPublisher;
import io.tailrace.scylla.read.TaskServices;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.scylla.task.TableBackoff;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** One task's work. Only queries run on other threads; all state is changed on the thread that polls. */
public final class TaskLoop implements AutoCloseable {
    private static final long TICK_MILLIS = 1000;
    private static final Duration IDLE = Duration.ofMillis(25);
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    private final TaskServices tools;
    private final Topics topics;
    private final ControlLog control;
    private final TableBackoff trouble;
    private final Map<TableName, ListedTable> captures = new LinkedHashMap<>();
    private final Map<TableName, TaskAnnouncer> unlisted = new HashMap<>();
    private final Deque<ListedTable> turns = new ArrayDeque<>();
    private boolean isLooking;
    private boolean hasReviewed;
    private long tickedAt;

    /** @throws SetupException if Kafka does not answer, or refuses the topics */
    public TaskLoop(
            ScyllaSettings settings,
            TaskShare share,
            OffsetStorageReader offsets,
            ConnectOutbox outbox,
            SourceMetrics metrics,
            InstantSource clock) {
        PipelineSettings values = settings.values();
        Map<TableName, Map<Integer, SliceCheckpoint>> stored = new LinkedHashMap<>();
        settings.tables().forEach(table -> stored.put(table, checkpoints(offsets, table, share)));
        topics = ChangeTopicKeeper.open(values);
        try {
            control = ControlLog.read(values);
        } catch (RuntimeException e) {
            topics.close();
            throw e;
        }
        ScyllaCluster cluster = new ScyllaCluster(settings, metrics);
        TaskParking parking = new TaskParking(topics, outbox, metrics, clock);
        tools = new TaskServices(
                settings,
                share,
                cluster,
                new ScyllaCatalog(cluster, settings, clock),
                new QueryPool(
                        values.integer(ScyllaSettings.CONCURRENCY), share.connector() + "-" + share.task() + "-query"),
                outbox,
                new TaskPublisher(values, topics, outbox, parking, clock),
                parking,
                new Throttle(values.integer(ScyllaSettings.SNAPSHOT_RATE)),
                new AtomicInteger(),
                metrics,
                clock);
        trouble = new TableBackoff("Reading the schema and the streams", clock);
        stored.forEach((table, checkpoints) -> captures.put(table, new ListedTable(tools, table, checkpoints)));
        turns.addAll(captures.values());
    }

    private static Map<Integer, SliceCheckpoint> checkpoints(
            OffsetStorageReader offsets, TableName table, TaskShare share) {
        Map<Map<String, Object>, Map<String, Object>> found = offsets.offsets(share.slices().stream()
                .map(slice -> StoredOffset.partition(table, slice))
                .toList());
        Map<Integer, SliceCheckpoint> checkpoints = new HashMap<>();
        for (int slice : share.slices()) {
            Map<String, Object> offset = found.get(StoredOffset.partition(table, slice));
            if (offset != null) {
                checkpoints.put(slice, StoredOffset.read(offset));
            }
        }
        return checkpoints;
    }

    /** Starts the queries that are due, and publishes what has come back. */
    public void work() throws InterruptedException {
        if (Math.abs(tools.clock().millis() - tickedAt) >= TICK_MILLIS) {
            tickedAt = tools.clock().millis();
            control.poll(CONTROL_WAIT);
            control.tables().stream()
                    .filter(table -> !captures.containsKey(table))
                    .forEach(this::stopUnlisted);
            beat();
            look();
            tools.parking().logDue();
        }
        for (int idle = 0; idle < turns.size() && tools.jobs().hasRoom(); ) {
            ListedTable next = turns.remove();
            turns.add(next);
            idle = next.maybeRead() ? 0 : idle + 1;
        }
        tools.jobs().takeResults(IDLE);
    }

    private void look() {
        if (isLooking || !trouble.allowsTrying()) {
            return;
        }
        isLooking = true;
        tools.jobs().start(tools.catalog()::look, this::review, failure -> {
            isLooking = false;
            trouble.report(failure);
        });
    }

    private void review(Map<TableName, CdcTable> sightings) {
        isLooking = false;
        control.poll(CONTROL_WAIT);
        captures.forEach((table, capture) -> capture.review(requireNonNull(sightings.get(table)), control));
        hasReviewed = true;
    }

    private void stopUnlisted(TableName table) {
        if (control.reports(table).keySet().stream().anyMatch(tools.share()::isKin)) {
            unlisted.computeIfAbsent(table, name -> new TaskAnnouncer(tools, name))
                    .stop(
                            new CaptureStop(CaptureStop.Kind.OFF, table + " is not in " + ScyllaSettings.TABLES + "."),
                            null,
                            control);
        }
    }

    private void beat() {
        long head = hasReviewed ? least(ListedTable::head) : 0;
        long caughtUpTo = least(ListedTable::caughtUpTo);
        tools.metrics()
                .stalledTables
                .set(captures.values().stream().filter(ListedTable::isStalled).count());
        tools.outbox().afterAcknowledged(() -> {
            if (head != 0) {
                tools.metrics().caughtUpTo.set(head);
            }
            tools.publisher()
                    .broadcast(new ControlRecord.Heartbeat(
                            tools.share().node(),
                            tools.clock().millis(),
                            caughtUpTo,
                            tools.share().peers()));
        });
    }

    private long least(ToLongFunction<ListedTable> time) {
        return captures.values().stream().mapToLong(time).reduce(tools.clock().millis(), Math::min);
    }

    /** Whether the prefix's topics have been made anew, or are being so. Another pump must then take over. */
    public boolean isOutdated() {
        return topics.isOutdated();
    }

    @Override
    public void close() {
        tools.jobs().close();
        tools.cluster().close();
        control.close();
        topics.close();
    }
}
