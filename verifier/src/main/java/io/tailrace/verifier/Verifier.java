package io.tailrace.verifier;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.cql.ClusterSessions;
import io.tailrace.cql.Throttle;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.verifier.compare.PipelineWaiter;
import io.tailrace.verifier.compare.Recheck;
import io.tailrace.verifier.compare.SinkComparison;
import io.tailrace.verifier.compare.TableScan;
import io.tailrace.verifier.result.ProgressListener;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.sinks.SinkFinder;
import io.tailrace.verifier.sinks.VerifiedSink;
import io.tailrace.verifier.source.SourceRows;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** Compares each table with each of its sinks, and has the pipeline repair what differs. */
public final class Verifier {
    private final VerifyOptions options;
    private final List<VerifiedSink> sinks;
    private final CqlSession session;
    private final PipelineClient pipeline;
    private final ProgressListener progress;
    private final Throttle throttle;

    private Verifier(
            VerifyOptions options,
            List<VerifiedSink> sinks,
            CqlSession session,
            PipelineClient pipeline,
            ProgressListener progress) {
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
     * @throws TailraceException if nothing can be compared
     */
    public static void run(
            PipelineSettings settings,
            VerifyOptions options,
            ProgressListener progress,
            Consumer<VerifyResult> report) {
        // A node that is misspelt shows before any server is asked.
        var unused = settings.cassandraNodes();
        List<VerifiedSink> sinks = SinkFinder.find(settings, options.sinkNames(), options.sinkFiles());
        try (PipelineClient pipeline = new PipelineClient(settings)) {
            List<ControlRecord.Status> tables = tables(pipeline.control(), options.tables(), settings.topicPrefix());

            try (CqlSession session = connect(pipeline)) {
                Verifier verifier = new Verifier(options, sinks, session, pipeline, progress);
                tables.forEach(status -> verifier.verify(status.table()).forEach(report));
            }
        } finally {
            sinks.forEach(VerifiedSink::close);
        }
    }

    static CqlSession connect(PipelineClient pipeline) {
        List<InetSocketAddress> named = pipeline.settings().cassandraNodes();
        Optional<CqlSession> scylla = named.isEmpty() ? ScyllaSession.open(pipeline) : Optional.empty();
        return scylla.orElseGet(() -> ClusterSessions.connect(
                named.isEmpty() ? anAgentsNode(pipeline) : named,
                pipeline.settings().driverConfig()));
    }

    /** One alone, since the driver takes contact points from one datacenter. */
    private static List<InetSocketAddress> anAgentsNode(PipelineClient pipeline) {
        String complaint =
                "is not set, and no agent reports an address that is known here. Give the CQL host:port of a few nodes of one datacenter.";
        PipelineSettings settings = pipeline.settings();
        return pipeline.control().heartbeats().values().stream()
                .sorted(Comparator.comparingLong(Heartbeat::sentAt).reversed())
                .flatMap(beat -> Stream.ofNullable(beat.facts()))
                .findFirst()
                .map(facts -> List.of(settings.address(PipelineSettings.CASSANDRA_NODES, facts.address(), complaint)))
                .orElseThrow(() -> settings.problem(PipelineSettings.CASSANDRA_NODES, complaint));
    }

    /** As the agents define them, and so without the columns that they exclude. */
    private static List<ControlRecord.Status> tables(ControlLog control, List<String> wanted, String prefix) {
        if (!wanted.isEmpty()) {
            return wanted.stream()
                    .distinct()
                    .map(name -> control.require(name, prefix))
                    .toList();
        }
        if (control.captured().isEmpty()) {
            throw new SetupException("No agent with the prefix " + prefix + " captures a table. Check "
                    + PipelineSettings.TOPIC_PREFIX + ", and set cdc = true on one.");
        }
        return control.captured();
    }

    private List<VerifyResult> verify(TableDefinition table) {
        TableName name = table.name();
        CaptureStop stop = pipeline.control().stop(name).orElse(null);
        if (stop != null) {
            boolean isRequired = stop.kind() == CaptureStop.Kind.IMPOSSIBLE
                    || !options.tables().isEmpty();
            return List.of(VerifyResult.notCompared(name, null, "It is not captured. " + stop.detail(), isRequired));
        }
        String topic = pipeline.topics().names().rows(name);
        List<VerifiedSink> reading =
                sinks.stream().filter(sink -> sink.connector().consumes(topic)).toList();
        List<VerifiedSink> comparable =
                reading.stream().filter(sink -> sink.reader() != null).toList();
        List<VerifyResult> results =
                new ArrayList<>(comparable.isEmpty() ? List.of() : compare(table, topic, comparable));
        // A table that is compared with nothing must not pass for equal.
        boolean isRequired = comparable.isEmpty() && options.asksAboutEveryTableFound();
        for (VerifiedSink sink : reading) {
            if (sink.reader() == null) {
                results.add(
                        VerifyResult.notCompared(name, sink.name(), sink.whyNot(), isRequired || sink.isRequired()));
            }
        }
        if (reading.isEmpty()) {
            results.add(VerifyResult.notCompared(name, null, "None of the sinks reads " + topic + ".", isRequired));
        }
        return results;
    }

    private List<VerifyResult> compare(TableDefinition table, String topic, List<VerifiedSink> comparable) {
        try (PipelineWaiter waiter = new PipelineWaiter(pipeline, table, options.timeout(), progress)) {
            List<SinkComparison> first = scan(table, topic, waiter, comparable);
            boolean isResynced = first.stream().anyMatch(SinkComparison::needsResync) && tryTo(waiter::resync, first);
            List<SinkComparison> last = isResynced ? scan(table, topic, waiter, comparable) : first;
            return IntStream.range(0, first.size())
                    .mapToObj(i -> first.get(i).result(table.name(), last.get(i)))
                    .toList();
        } catch (TailraceException | SchemaRejectedException e) {
            return comparable.stream()
                    .map(sink ->
                            VerifyResult.notCompared(table.name(), sink.name(), String.valueOf(e.getMessage()), true))
                    .toList();
        }
    }

    private List<SinkComparison> scan(
            TableDefinition table, String topic, PipelineWaiter waiter, List<VerifiedSink> comparable) {
        SinkEvents events = new SinkEvents(pipeline.settings().registry(), topic, table);
        List<SinkComparison> checks = comparable.stream()
                .map(sink -> new SinkComparison(sink, events.selectedFor(sink), options.shown()))
                .toList();
        Runnable scan = () -> {
            SourceRows source = new SourceRows(session, table, options.consistency(), throttle);
            Recheck recheck = new Recheck(table, source, events, waiter, options.repair());
            new TableScan(table, source, recheck, options.share(), throttle, progress).run(checks);
        };
        tryTo(scan, checks);
        return checks;
    }

    /** Returns false if the work fails, after giving up the comparisons with its reason. */
    private boolean tryTo(Runnable work, List<SinkComparison> checks) {
        String reason;
        try {
            work.run();
            return true;
        } catch (DriverException e) {
            reason = "Cassandra did not return the rows at consistency " + options.consistency() + " (" + e.getMessage()
                    + "). Check the nodes and this user's permissions, or choose another --consistency.";
        } catch (UnknownFieldException e) {
            reason = "A type of the table has changed meanwhile. Verify it again.";
        } catch (TailraceException | KafkaException | SchemaRejectedException e) {
            reason = String.valueOf(e.getMessage());
        }
        for (SinkComparison check : checks) {
            check.giveUp(reason);
        }
        return false;
    }
}
