package io.tailrace.verifier;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.cql.ClusterSessions;
import io.tailrace.cql.Throttle;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.verifier.compare.PipelineWaiter;
import io.tailrace.verifier.compare.Recheck;
import io.tailrace.verifier.compare.SinkComparison;
import io.tailrace.verifier.compare.TableScan;
import io.tailrace.verifier.result.ProgressBar;
import io.tailrace.verifier.result.VerifyOptions;
import io.tailrace.verifier.result.VerifyReport;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.sinks.SinkFinder;
import io.tailrace.verifier.sinks.VerifiedSink;
import io.tailrace.verifier.source.SourceRows;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;

/** {@code tailrace verify}: compares each table with each of its sinks, and has the pipeline mend what differs. */
public final class Verifier {

    private final VerifyOptions options;
    private final List<VerifiedSink> sinks;
    private final CqlSession session;
    private final PipelineWaiter pipeline;
    private final ProgressBar progress;
    private final Throttle throttle;

    private Verifier(
            VerifyOptions options,
            List<VerifiedSink> sinks,
            CqlSession session,
            PipelineWaiter pipeline,
            ProgressBar progress) {
        this.options = options;
        this.sinks = sinks;
        this.session = session;
        this.pipeline = pipeline;
        this.progress = progress;
        this.throttle = new Throttle(options.rowsPerSecond());
    }

    /**
     * Reports each table as it is finished. A table or sink that fails stops no other (Harmless).
     *
     * @throws SetupException if nothing can be compared
     */
    public static void run(
            PipelineSettings settings, VerifyOptions options, ProgressBar progress, VerifyReport report) {
        List<InetSocketAddress> nodes = nodes(settings);
        List<VerifiedSink> sinks = SinkFinder.find(settings, options);
        try (PipelineWaiter pipeline = PipelineWaiter.open(settings, options.patience(), progress)) {
            List<TableDefinition> tables = pipeline.tables(options.tables());
            Path driverFile =
                    settings.has(PipelineSettings.DRIVER_CONFIG) ? settings.path(PipelineSettings.DRIVER_CONFIG) : null;
            try (CqlSession session = ClusterSessions.connect(nodes, driverFile)) {
                Verifier verifier = new Verifier(options, sinks, session, pipeline, progress);
                for (TableDefinition table : tables) {
                    List<VerifyResult> found = verifier.verify(table);
                    progress.clear();
                    found.forEach(report::add);
                }
            }
        } finally {
            progress.clear();
            sinks.forEach(VerifiedSink::close);
        }
    }

    private List<VerifyResult> verify(TableDefinition table) {
        CaptureStop stop = pipeline.stop(table).orElse(null);
        if (stop != null) {
            boolean isOwed = stop.kind() == CaptureStop.Kind.IMPOSSIBLE
                    || !options.tables().isEmpty();
            return List.of(
                    VerifyResult.notCompared(table.name(), null, "It is not captured. " + stop.detail(), isOwed));
        }
        List<VerifiedSink> reading = sinks.stream()
                .filter(sink -> sink.connector().consumes(pipeline.rowTopic(table)))
                .toList();
        List<VerifiedSink> comparable =
                reading.stream().filter(sink -> sink.reader() != null).toList();
        List<VerifyResult> results = new ArrayList<>(comparable.isEmpty() ? List.of() : compare(table, comparable));
        // A table that is compared with nothing must not pass for equal.
        boolean isOwed = comparable.isEmpty() && options.asksAboutEveryTableFound();
        for (VerifiedSink sink : reading) {
            if (sink.reader() == null) {
                results.add(
                        VerifyResult.notCompared(table.name(), sink.name(), sink.obstacle(), isOwed || sink.isOwed()));
            }
        }
        if (reading.isEmpty()) {
            results.add(VerifyResult.notCompared(
                    table.name(), null, "None of the sinks reads " + pipeline.rowTopic(table) + ".", isOwed));
        }
        return results;
    }

    private List<VerifyResult> compare(TableDefinition table, List<VerifiedSink> comparable) {
        List<SinkComparison> first = pass(table, comparable);
        if (first.stream().noneMatch(SinkComparison::needsResync)) {
            return first.stream()
                    .map(check -> check.result(table.name(), options.repair()))
                    .toList();
        }
        try {
            pipeline.resync(table);
        } catch (TailraceException | KafkaException e) {
            first.forEach(check -> check.giveUp(String.valueOf(e.getMessage())));
            return first.stream().map(check -> check.result(table.name(), true)).toList();
        }
        List<SinkComparison> second = pass(table, comparable);
        return IntStream.range(0, first.size())
                .mapToObj(i -> first.get(i).resultAfterResync(table.name(), second.get(i)))
                .toList();
    }

    private List<SinkComparison> pass(TableDefinition table, List<VerifiedSink> comparable) {
        List<SinkComparison> checks = comparable.stream()
                .map(sink -> new SinkComparison(sink, options.shown()))
                .toList();
        try {
            SourceRows source = new SourceRows(session, table, options.consistency(), throttle);
            SinkEvents form = new SinkEvents(pipeline.registry(), pipeline.rowTopic(table), table);
            Recheck inquiry = new Recheck(table, source, form, pipeline, options.repair());
            new TableScan(table, source, form, inquiry, options, throttle, progress).run(checks);
        } catch (DriverException e) {
            String reason = "Cassandra did not give the rows at consistency " + options.consistency() + " ("
                    + e.getMessage() + "). Check the nodes and this user's rights, or choose another --consistency.";
            checks.forEach(check -> check.giveUp(reason));
        } catch (UnknownFieldException e) {
            checks.forEach(check -> check.giveUp("A type of the table has changed meanwhile. Verify it again."));
        } catch (TailraceException | KafkaException | SchemaRejectedException e) {
            checks.forEach(check -> check.giveUp(String.valueOf(e.getMessage())));
        }
        return checks;
    }

    private static List<InetSocketAddress> nodes(PipelineSettings settings) {
        String name = PipelineSettings.CASSANDRA_NODES;
        List<InetSocketAddress> nodes = settings.cassandraNodes();
        if (nodes.isEmpty()) {
            throw settings.problem(name, "is not set. Give the CQL host:port of a few nodes of one datacenter.");
        }
        return nodes;
    }
}
