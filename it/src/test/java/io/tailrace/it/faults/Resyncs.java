package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Forgery;
import io.tailrace.it.Scraped;
import io.tailrace.it.Stack;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.sandbox.layout.Endpoints;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Faults inside a snapshot. Each resyncs a table that never changes, after forging a row below 0 in its change topic. A
 * resync that does not finish leaves that row in the sinks, and one that skips rows deletes them there.
 */
final class Resyncs {
    static final String STOCK = Workload.SINGLE + ".stock";

    private static final int PARTITIONS = 60;
    private static final int ROWS_EACH = 150;

    private final Outages outages;
    private final AtomicInteger lastForged = new AtomicInteger();

    Resyncs(Outages outages) {
        this.outages = outages;
        Stack.source()
                .changeSchema("CREATE TABLE " + STOCK + " (p int, c int, v int, PRIMARY KEY (p, c)) WITH cdc = true");
        String rows = IntStream.range(0, ROWS_EACH).mapToObj(Integer::toString).collect(Collectors.joining(", "));
        for (int p = 0; p < PARTITIONS; p++) {
            outages.workload()
                    .insist(SimpleStatement.newInstance(
                            "UPDATE " + STOCK + " SET v = 1 WHERE p = " + p + " AND c IN (" + rows + ")"));
        }
    }

    /** The reconciler is watched where it is the victim, and otherwise the node's agent. */
    Fault inside(String victim, int node, Outages.Blow blow) {
        String watched = victim.equals("reconciler") ? victim : "agent-" + node;
        return outages.inside(victim, blow, () -> begin(watched), watched, "the snapshot");
    }

    private Outages.Work begin(String watched) {
        boolean isAgent = watched.startsWith("agent");
        String metric = isAgent ? "tailrace_agent_snapshot_changes_total" : "tailrace_reconciler_changes_total";
        Callable<Double> events = () -> Scraped.of(watched).sum(metric, Workload.SINGLE, "stock");
        Patience.until("a forged row", () -> {
            Forgery.send(STOCK, lastForged.decrementAndGet());
            return true;
        });
        Log log = Log.fromNow(watched);
        // The forged row may be one more.
        double before = Patience.get(metric, events) + 1;
        Patience.get("a resync", Resyncs::request);
        Patience.watch("the snapshot at " + watched, () -> events.call() > before);
        return () ->
                log.lines("snapshot of " + STOCK + " (is done|has arrived)").isEmpty()
                        ? watched + " had begun the snapshot and not finished it"
                        : null;
    }

    /** What {@code tailrace snapshot} sends, without a JVM's start. */
    private static ControlRecord request() throws Exception {
        try (ControlLog control = ControlLog.read(settings());
                KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            ControlRecord request =
                    ControlRecord.Resync.after(control.require(STOCK, Endpoints.TOPIC_PREFIX), "the fault suite");
            for (ProducerRecord<byte[], byte[]> record :
                    request.records(new TopicNames(Endpoints.TOPIC_PREFIX), Stack.PARTITIONS)) {
                producer.send(record).get();
            }
            return request;
        }
    }

    /** Returns when every node has finished the latest snapshot of each of the suite's tables. */
    static void awaitAll() {
        try (ControlLog control = ControlLog.read(settings())) {
            control.tables().stream()
                    .filter(table -> Workload.isOurs(table.keyspace()))
                    .toList()
                    .forEach(table -> Patience.until("every snapshot of " + table, () -> {
                        control.catchUp();
                        return control.ring().stream()
                                .allMatch(node -> control.snapshot(table, node, control.generation(table))
                                        .filter(SnapshotStatus::isDone)
                                        .isPresent());
                    }));
        }
    }

    static PipelineSettings settings() {
        return PipelineSettings.of(
                Map.of(
                        "topic.prefix", Endpoints.TOPIC_PREFIX,
                        "kafka.bootstrap.servers", Stack.endpoints().kafka(),
                        "schema.registry.url", Stack.endpoints().registry()),
                PipelineSettings.definition());
    }
}
