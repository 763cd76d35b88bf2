package io.tailrace.scylla;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Throttle;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.publish.ChangeTopicKeeper;
import io.tailrace.pipeline.topics.Topics;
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
final class Pump implements AutoCloseable {
    private static final long TICK_MILLIS = 1000;
    private static final Duration IDLE = Duration.ofMillis(25);
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    private final Tools tools;
    private final Topics topics;
    private final ControlLog control;
    private final Trouble trouble;
    private final Map<TableName, Capture> captures = new LinkedHashMap<>();
    private final Map<TableName, Announcer> unlisted = new HashMap<>();
    private final Deque<Capture> turns = new ArrayDeque<>();
    private boolean isLooking;
    private boolean hasReviewed;
    private long tickedAt;

    /** @throws SetupException if Kafka does not answer, or refuses the topics */
    Pump(
            ScyllaSettings settings,
            Share share,
            OffsetStorageReader offsets,
            Outbox outbox,
            SourceMetrics metrics,
            InstantSource clock) {
        PipelineSettings values = settings.values();
        Map<TableName, Map<Integer, Checkpoint>> stored = new LinkedHashMap<>();
        settings.tables().forEach(table -> stored.put(table, checkpoints(offsets, table, share)));
        topics = ChangeTopicKeeper.open(values);
        try {
            control = ControlLog.read(values);
        } catch (RuntimeException e) {
            topics.close();
            throw e;
        }
        Cluster cluster = new Cluster(settings, metrics);
        Parking parking = new Parking(topics, outbox, metrics, clock);
        tools = new Tools(
                settings,
                share,
                cluster,
                new Catalog(cluster, settings, clock),
                new Jobs(values.integer(ScyllaSettings.CONCURRENCY), share.connector() + "-" + share.task() + "-query"),
                outbox,
                new Publisher(values, topics, outbox, parking, clock),
                parking,
                new Throttle(values.integer(ScyllaSettings.SNAPSHOT_RATE)),
                new AtomicInteger(),
                metrics,
                clock);
        trouble = new Trouble("Reading the schema and the streams", clock);
        stored.forEach((table, checkpoints) -> captures.put(table, new Capture(tools, table, checkpoints)));
        turns.addAll(captures.values());
    }

    private static Map<Integer, Checkpoint> checkpoints(OffsetStorageReader offsets, TableName table, Share share) {
        Map<Map<String, Object>, Map<String, Object>> found = offsets.offsets(share.slices().stream()
                .map(slice -> StoredOffset.partition(table, slice))
                .toList());
        Map<Integer, Checkpoint> checkpoints = new HashMap<>();
        for (int slice : share.slices()) {
            Map<String, Object> offset = found.get(StoredOffset.partition(table, slice));
            if (offset != null) {
                checkpoints.put(slice, StoredOffset.read(offset));
            }
        }
        return checkpoints;
    }

    /** Starts the queries that are due, and publishes what has come back. */
    void work() throws InterruptedException {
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
            Capture next = turns.remove();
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

    private void review(Map<TableName, Sighting> sightings) {
        isLooking = false;
        control.poll(CONTROL_WAIT);
        captures.forEach((table, capture) -> capture.review(requireNonNull(sightings.get(table)), control));
        hasReviewed = true;
    }

    private void stopUnlisted(TableName table) {
        if (control.reports(table).keySet().stream().anyMatch(tools.share()::isKin)) {
            unlisted.computeIfAbsent(table, name -> new Announcer(tools, name))
                    .stop(
                            new CaptureStop(CaptureStop.Kind.OFF, table + " is not in " + ScyllaSettings.TABLES + "."),
                            null,
                            control);
        }
    }

    private void beat() {
        long head = hasReviewed ? least(Capture::head) : 0;
        long caughtUpTo = least(Capture::caughtUpTo);
        tools.metrics()
                .stalledTables
                .set(captures.values().stream().filter(Capture::isStalled).count());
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

    private long least(ToLongFunction<Capture> time) {
        return captures.values().stream().mapToLong(time).reduce(tools.clock().millis(), Math::min);
    }

    /** Whether the prefix's topics have been made anew, or are being so. Another pump must then take over. */
    boolean isOutdated() {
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
