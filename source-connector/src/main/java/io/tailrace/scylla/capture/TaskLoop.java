package io.tailrace.scylla.capture;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Throttle;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.PeerListTurns;
import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.publish.ChangeTopicKeeper;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.CheckpointStore;
import io.tailrace.scylla.read.TaskServices;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.scylla.task.TableBackoff;
import io.tailrace.scylla.task.TaskPublisher;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.utils.Utils;

/** One task's work. Only queries run on other threads; all state is changed on the thread that polls. */
public final class TaskLoop implements AutoCloseable {
    private static final Duration IDLE = Duration.ofMillis(25);
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    private final TaskServices task;
    private final Topics topics;
    private final ControlLog control;
    private final QueryPool.Slot catalog;
    private final Interval eachSecond = new Interval(Duration.ofSeconds(1));
    private final Map<TableName, ListedTable> captures = new LinkedHashMap<>();
    private final Map<TableName, TaskAnnouncer> unlisted = new HashMap<>();
    private final Deque<ListedTable> turns = new ArrayDeque<>();
    private final PeerListTurns peerLists = new PeerListTurns();
    private boolean hasReviewed;

    /** @throws KafkaUnavailableException if Kafka does not answer */
    public TaskLoop(
            ScyllaSettings settings,
            TaskShare share,
            CheckpointStore checkpoints,
            ForbiddenTopics forbidden,
            SourceMetrics metrics,
            InstantSource clock) {
        PipelineSettings values = settings.values();
        // A malformed offset fails the task before anything is opened.
        settings.tables().forEach(checkpoints::of);
        topics = ChangeTopicKeeper.open(values);
        TaskPublisher publisher = null;
        try {
            publisher = new TaskPublisher(values, topics, forbidden, metrics, clock);
            control = ControlLog.readForSource(topics);
        } catch (RuntimeException e) {
            Utils.closeQuietly(publisher, "producer");
            topics.close();
            throw e;
        }
        ScyllaCluster cluster = new ScyllaCluster(settings, metrics);
        task = new TaskServices(
                settings,
                share,
                cluster,
                new ScyllaCatalog(cluster, settings, clock),
                new QueryPool(
                        values.integer(ScyllaSettings.CONCURRENCY), share.connector() + "-" + share.task() + "-query"),
                publisher,
                checkpoints,
                new Throttle(values.integer(ScyllaSettings.SNAPSHOT_RATE)),
                new AtomicInteger(),
                metrics,
                clock);
        catalog = task.queries().slot(new TableBackoff("Reading the schema and the streams", clock));
        settings.tables().forEach(table -> captures.put(table, new ListedTable(task, table, control)));
        turns.addAll(captures.values());
    }

    /** Starts the queries that are due, and publishes what has come back. */
    public void work() throws InterruptedException {
        if (eachSecond.tick(task.clock().millis())) {
            control.poll(CONTROL_WAIT);
            control.tables().stream()
                    .filter(table -> !captures.containsKey(table))
                    .forEach(this::stopUnlisted);
            sendHeartbeat();
            if (catalog.isReady()) {
                catalog.start(task.catalog()::look, this::review);
            }
        }
        for (int idle = 0; idle < turns.size() && task.queries().hasRoom(); ) {
            ListedTable next = turns.remove();
            turns.add(next);
            idle = next.maybeRead() ? 0 : idle + 1;
        }
        task.queries().takeResults(IDLE);
        task.publisher().runDueActions();
    }

    private void review(Map<TableName, CdcTable> tables) {
        control.poll(CONTROL_WAIT);
        captures.forEach((table, capture) -> capture.review(requireNonNull(tables.get(table))));
        hasReviewed = true;
    }

    private void stopUnlisted(TableName table) {
        if (control.reports(table).keySet().stream().anyMatch(task.share()::isKin)) {
            CaptureStop stop =
                    new CaptureStop(CaptureStop.Kind.OFF, table + " is not in " + ScyllaSettings.TABLES + ".");
            unlisted.computeIfAbsent(table, name -> new TaskAnnouncer(task, name, control))
                    .stop(stop, null);
        }
    }

    private void sendHeartbeat() {
        long head = hasReviewed ? least(ListedTable::head) : 0;
        long caughtUpTo = least(ListedTable::caughtUpTo);
        task.metrics()
                .stalledTables
                .set(captures.values().stream().filter(ListedTable::isStalled).count());
        task.publisher().afterAcknowledged(() -> {
            if (head != 0) {
                task.metrics().caughtUpTo.set(head);
            }
            TaskShare share = task.share();
            task.publisher()
                    .broadcast(peerLists.next(
                            new Heartbeat(share.node(), task.clock().millis(), caughtUpTo, share.peers())));
        });
    }

    private long least(ToLongFunction<ListedTable> time) {
        return captures.values().stream().mapToLong(time).reduce(task.clock().millis(), Math::min);
    }

    /** Whether the prefix's topics have been made anew, or are being so. Another loop must then take over. */
    public boolean isOutdated() {
        return topics.isOutdated();
    }

    @Override
    public void close() {
        task.queries().close();
        task.cluster().close();
        task.publisher().close();
        control.close();
        topics.close();
    }
}
