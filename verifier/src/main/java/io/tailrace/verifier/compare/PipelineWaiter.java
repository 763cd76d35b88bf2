package io.tailrace.verifier.compare;

import static java.util.Objects.requireNonNull;

import io.tailrace.admin.completion.CompletionCheck;
import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.snapshot.TableSnapshot;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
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
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waits for a table's watermark in the sinks, and asks the pipeline for repairs. */
public final class PipelineWaiter implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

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
    private final CompletionCheck completion;

    public PipelineWaiter(PipelineClient pipeline, TableDefinition table, Duration timeout, ProgressListener progress) {
        this.pipeline = pipeline;
        this.table = table;
        this.timeout = timeout;
        this.progress = progress;
        this.names = pipeline.topics().names();
        this.control = pipeline.control();
        this.completion = new CompletionCheck(pipeline);
    }

    RowTopicWatch watch(Map<ByteString, SuspectRow> suspects) {
        return new RowTopicWatch(pipeline, names.rows(table.name()), suspects);
    }

    Deadline deadline(VerifiedSink sink) {
        return Deadline.after(timeoutOf(sink));
    }

    boolean commitsAtIntervals(VerifiedSink sink) {
        return !offsetsOf(sink).commitInterval().isZero();
    }

    private Duration timeoutOf(VerifiedSink sink) {
        return timeout.plus(offsetsOf(sink).allowance());
    }

    private ConsumerGroups.Offsets offsetsOf(VerifiedSink sink) {
        return pipeline.groups().offsets(sink.connector().groupId());
    }

    /** Waits until all that was written or asked for before now is in the sinks. Returns what holds up each that lacks some. */
    Map<VerifiedSink, String> awaitDelivery(List<VerifiedSink> sinks) {
        // A little later, since a clock that is slightly behind the nodes' cannot be told from one that is not.
        long now = completion.now() + Heartbeat.PERIOD.toMillis();
        TableName name = table.name();
        Optional<String> upstream = await(timeout, () -> {
                    completion.catchUp(List.of(name));
                    return hasChanged() ? Optional.empty() : completion.inRowTopic(name, now);
                })
                .or(() -> hasChanged()
                        ? Optional.of("The table has changed meanwhile. Verify it again.")
                        : Optional.empty());
        Map<VerifiedSink, String> behind = new HashMap<>();
        for (VerifiedSink sink : sinks) {
            boolean runs = sink.connector().isRunning();
            upstream.or(() -> await(
                            runs ? timeoutOf(sink) : STOPPED_SINK_TIMEOUT,
                            () -> completion
                                    .inSink(sink.name(), offsetsOf(sink), name, now)
                                    .map(obstacle -> obstacle + (runs ? "" : " It does not run."))))
                    .ifPresent(delay -> behind.put(sink, delay));
        }
        return behind;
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

    private boolean everyHeartbeat(Predicate<Heartbeat> condition) {
        return !control.ring().isEmpty()
                && control.ring().stream()
                        .map(control.heartbeats()::get)
                        .allMatch(beat -> beat != null && condition.test(beat));
    }

    /** Returns the last obstacle, if the time runs out. */
    private Optional<String> await(Duration limit, Supplier<Optional<String>> obstacles) {
        AtomicReference<Optional<String>> last = new AtomicReference<>(Optional.empty());
        pipeline.await(limit, () -> {
            Optional<String> obstacle = obstacles.get();
            obstacle.ifPresent(cause -> progress.say("Rechecking rows that differ. " + cause));
            last.set(obstacle);
            return obstacle.isEmpty();
        });
        return requireNonNull(last.get())
                .map(cause ->
                        "Waited " + limit.toSeconds() + " s. " + cause + " See tailrace status, or raise --timeout.");
    }

    @Override
    public void close() {
        completion.close();
    }
}
