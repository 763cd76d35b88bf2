package io.tailrace.verifier.compare;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.snapshot.TableSnapshot;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.verifier.result.ProgressListener;
import io.tailrace.verifier.sinks.VerifiedSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/** Waits for the agents, the reconciler and the sinks to deliver a table's writes, and asks them for repairs. */
public final class PipelineWaiter {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long HEARTBEAT_MILLIS = 1000;
    /** A sink that did not run at the start may only have been restarting. */
    private static final Duration STOPPED_SINK_TIMEOUT = Duration.ofSeconds(5);
    /** Of keys in one request, which spells each byte twice. */
    private static final int REQUEST_BYTES = 128 << 10;

    private final PipelineClient pipeline;
    private final TableDefinition table;
    private final Duration timeout;
    private final ProgressListener progress;
    private final TopicNames names;
    private final ControlLog control;

    public PipelineWaiter(PipelineClient pipeline, TableDefinition table, Duration timeout, ProgressListener progress) {
        this.pipeline = pipeline;
        this.table = table;
        this.timeout = timeout;
        this.progress = progress;
        this.names = pipeline.topics().names();
        this.control = pipeline.control();
    }

    RowTopicWatch watch(Map<ByteString, SuspectRow> suspects) {
        return new RowTopicWatch(pipeline, names.rows(table.name()), suspects);
    }

    Deadline deadline() {
        return Deadline.after(timeout);
    }

    /** Waits until all that was written or asked for before now is in the sinks. Returns what holds up each that lacks some. */
    Map<VerifiedSink, String> awaitDelivery(List<VerifiedSink> sinks) {
        Optional<String> upstream = awaitRowEvents();
        Map<TopicPartition, Long> ends = pipeline.ends(names.rows(table.name()));
        Map<VerifiedSink, String> behind = new HashMap<>();
        for (VerifiedSink sink : sinks) {
            boolean runs = sink.connector().isRunning();
            upstream.or(() -> await(
                            "the sink " + sink.name() + (runs ? "" : ", which does not run"),
                            runs ? timeout : STOPPED_SINK_TIMEOUT,
                            () -> pipeline.hasRead(sink.connector().groupId(), ends)))
                    .ifPresent(delay -> behind.put(sink, delay));
        }
        return behind;
    }

    private Optional<String> awaitRowEvents() {
        control.catchUp();
        // The nodes' time, should this machine's clock be behind theirs.
        long now = control.heartbeats().values().stream()
                .mapToLong(beat -> beat.sentAt() + HEARTBEAT_MILLIS)
                .reduce(System.currentTimeMillis(), Math::max);
        TableName name = table.name();
        int tasks = pipeline.topics().partitions();
        return await("the agents", timeout, () -> everyHeartbeat(beat -> beat.caughtUpTo() >= now))
                .or(() -> hasChanged()
                        ? Optional.of("The table has changed meanwhile. Verify it again.")
                        : Optional.empty())
                .or(() -> await("a snapshot", timeout, new TableSnapshot(pipeline, name)::isDone))
                .or(() -> awaitReconciler(names.changes(name)))
                .or(() -> awaitReconciler(names.control()))
                .or(() -> await("the reconciler", timeout, () -> control.unfinishedTasks(name, tasks) == 0))
                .or(() -> await(
                        "the row topic to be filled",
                        timeout,
                        () -> !pipeline.topics().isFilling(names.rows(name))));
    }

    private Optional<String> awaitReconciler(String topic) {
        Map<TopicPartition, Long> ends = pipeline.ends(topic);
        return await("the reconciler", timeout, () -> pipeline.hasRead(names.reconciler(), ends));
    }

    private boolean hasChanged() {
        TableDefinition now = control.newest(table.name()).orElseThrow().table();
        return !now.id().equals(table.id()) || !now.visibleColumns().equals(table.visibleColumns());
    }

    /** Has the reconciler emit what it holds of each row again. */
    void askToRepeat(List<RowImage> keys) {
        List<ControlRecord> requests = new ArrayList<>();
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < keys.size(); i++) {
            for (Column column : table.primaryKey()) {
                ByteString value = keys.get(i).valueOf(column);
                bytes += 16 + (value == null ? 0 : value.size());
            }
            if (bytes >= REQUEST_BYTES || i == keys.size() - 1) {
                requests.add(new ControlRecord.Repair(table.name(), table.id(), keys.subList(from, i + 1)));
                from = i + 1;
                bytes = 0;
            }
        }
        pipeline.request(requests);
    }

    /** Returns when every node has finished its snapshot, however long that takes while their agents send heartbeats. */
    public void resync() {
        TableSnapshot snapshot = new TableSnapshot(pipeline, table.name());
        snapshot.request("tailrace verify");
        while (!pipeline.await(POLL, snapshot::isDone)) {
            long oldest = System.currentTimeMillis() - timeout.toMillis();
            if (snapshot.hasFailed() || !everyHeartbeat(beat -> beat.sentAt() >= oldest)) {
                throw new UnavailableException(
                        "A resync was requested, but a node is not making progress with it. Follow"
                                + " it with tailrace snapshot --status " + table.name() + ", and then verify again.");
            }
            progress.say(table.name() + ": resync "
                    + String.join("; ", snapshot.nodes().values()));
        }
    }

    private boolean everyHeartbeat(Predicate<ControlRecord.Heartbeat> condition) {
        return !control.ring().isEmpty()
                && control.ring().stream()
                        .map(control.heartbeats()::get)
                        .allMatch(beat -> beat != null && condition.test(beat));
    }

    /** Returns the complaint, if the time runs out. */
    private Optional<String> await(String what, Duration limit, BooleanSupplier condition) {
        boolean isMet = pipeline.await(limit, () -> {
            progress.say("Rechecking rows that differ: waiting for " + what);
            return condition.getAsBoolean();
        });
        String complaint =
                "Waited " + limit.toSeconds() + " s for " + what + ". See tailrace status, or raise --timeout.";
        return isMet ? Optional.empty() : Optional.of(complaint);
    }
}
