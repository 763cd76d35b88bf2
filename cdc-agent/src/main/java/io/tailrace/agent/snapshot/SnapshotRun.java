package io.tailrace.agent.snapshot;

import static java.util.Objects.requireNonNull;

import io.tailrace.agent.imports.ImportDetector;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.NodePublisher;
import io.tailrace.agent.sstable.InvalidCursorException;
import io.tailrace.agent.sstable.OwnedRanges;
import io.tailrace.agent.sstable.SnapshotReader;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.clocks.Interval;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at publishing this node's snapshot of a generation, from where the last one came to. */
final class SnapshotRun {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotRun.class);

    record Context(
            LocalNode node,
            PipelineSettings pipeline,
            SnapshotPace pace,
            Topics topics,
            NodeSnapshots snapshots,
            ImportDetector imports,
            OutageWaiter outages,
            Function<PipelineSettings, Producer<byte[], byte[]>> producers) {}

    private final Context context;
    private final CaptureStore captures;
    private final TableDefinition table;
    private final long generation;
    private final String tag;
    private final InstantSource clock = InstantSource.system();
    private final Interval checkpoints = new Interval(Duration.ofSeconds(2));
    private final Interval logLines = new Interval(Duration.ofMinutes(1));
    private TableCapture.Snapshot from;

    SnapshotRun(Context context, TableDefinition table, long generation) {
        this.context = context;
        this.captures = context.node().captures();
        this.table = table;
        this.generation = generation;
        this.tag = context.snapshots().tag(table.id(), generation);
        TableCapture capture = requireNonNull(captures.all().get(table.name()));
        this.from = capture.generation() == generation && capture.stage() instanceof TableCapture.Snapshot stored
                ? stored
                : TableCapture.Snapshot.DUE;
    }

    /** Returns when it is done, paused, no longer wanted, or the agent stops. */
    void run() throws IOException {
        try (Outbox<?> outbox = new Outbox<>(context.producers().apply(context.pipeline()))) {
            NodePublisher publisher =
                    new NodePublisher(context.node(), context.pipeline(), context.topics(), outbox, context.outages());
            requireRoute(publisher);
            SnapshotReader reader = open();
            LOG.info("{} the snapshot of {}", from.cursor() == null ? "Starting" : "Resuming", table.name());
            publish(reader, publisher, outbox);
        } catch (UnreadableSSTableException | InvalidCursorException e) {
            // The remedy gives the table other files.
            rewind();
            throw e;
        }
    }

    private void rewind() throws IOException {
        from = TableCapture.Snapshot.DUE;
        captures.advance(table.name(), generation, from);
    }

    /** What refuses a table refuses all its rows, and parking those would help nobody. */
    private void requireRoute(NodePublisher publisher) throws IOException {
        String refusal = publisher.refusal(table);
        if (refusal != null) {
            throw new IOException(refusal);
        }
    }

    private SnapshotReader open() throws IOException {
        try (NodeControl control = context.snapshots().connect()) {
            OwnedRanges owned = control.ownership(table.name().keyspace());
            if (from.cursor() == null || !control.snapshotTags().contains(tag)) {
                rewind();
                context.imports().around(table, control.dataDirectories(), () -> {
                    context.snapshots().take(control, table.name(), tag);
                    return control.dataFiles(table.name(), table.id(), tag);
                });
            }
            return SnapshotReader.open(control.dataFiles(table.name(), table.id(), tag), table, owned, from.cursor());
        }
    }

    private void publish(SnapshotReader reader, NodePublisher publisher, Outbox<?> outbox) throws IOException {
        SnapshotPace pace = context.pace();
        String topic = context.topics().names().changes(table.name());
        pace.begin(topic);
        double startFraction = reader.fractionRead();
        long startedAt = clock.millis();
        logLines.restart(startedAt);
        long count = from.published();
        boolean isPaused = false;
        while (!isPaused && !context.outages().isStopping() && captures.isSnapshotting(table.name(), generation)) {
            do {
                Change change = reader.next();
                if (change == null) {
                    finish(outbox, count);
                    return;
                }
                ChangePosition position = new ChangePosition(context.node().id(), tag, count++);
                if (publisher.publish(table, change, position, generation) != null) {
                    requireRoute(publisher);
                    publishByColumn(change, position, publisher);
                }
            } while (!pace.count());
            outbox.flush();
            pace.awaitNextRound(topic);
            isPaused = captures.areSnapshotsPaused();
            if (checkpoints.tick(clock.millis()) || isPaused) {
                captures.advance(table.name(), generation, new TableCapture.Snapshot(reader.cursor(), count));
                report(startFraction, reader.fractionRead(), clock.millis() - startedAt);
            }
        }
    }

    /** Estimates the rest from how long this attempt has taken from one fraction of the files to another. */
    private void report(double start, double reached, long millis) {
        long secondsLeft = reached > start ? Math.round(millis * (1 - reached) / (reached - start) / 1000) : 0;
        SnapshotStatus status = SnapshotStatus.running((int) (100 * reached), secondsLeft);
        captures.report(table.name(), generation, status);
        if (logLines.tick(clock.millis())) {
            LOG.info("The snapshot of {} is {}", table.name(), status.describe());
        }
    }

    /** A row that is parked whole would be confirmed by no snapshot, and a resync would delete it. */
    private void publishByColumn(Change change, ChangePosition position, NodePublisher publisher) {
        List<Change> pieces = change instanceof Change.RowChange write ? write.byColumn() : List.of(change);
        for (int i = 0; i < pieces.size(); i++) {
            String refusal = publisher.publish(table, pieces.get(i), position, generation);
            if (refusal != null) {
                publisher.park(table, pieces.get(i), position, generation, i, refusal);
            }
        }
    }

    private void finish(Outbox<?> outbox, long count) throws IOException {
        outbox.flush();
        Topics topics = context.topics();
        List<Long> ends = topics.offsets().ends(topics.names().changes(table.name()));
        if (captures.advance(table.name(), generation, new TableCapture.Done(ends))) {
            LOG.info("The snapshot of {} is done, with {} events", table.name(), count);
        }
    }
}
