package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atLeast;
import static io.tailrace.bench.measure.Figures.Target.atMost;
import static java.util.Objects.requireNonNull;

import io.tailrace.bench.measure.Cost;
import io.tailrace.bench.measure.Figures;
import io.tailrace.bench.measure.Usage;
import io.tailrace.bench.rig.AgentProcess;
import io.tailrace.bench.rig.Flow;
import io.tailrace.bench.rig.LogBacklog;
import io.tailrace.bench.rig.PostgresTables;
import io.tailrace.bench.rig.Rig;
import io.tailrace.bench.rig.SinkWorker;
import io.tailrace.bench.rig.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A backlog goes from {@code cdc_raw} to Postgres, through new JVMs. The CPU of all but Cassandra counts. */
public final class PipelineSuite {
    private PipelineSuite() {}

    public static void compare(Rig rig, Figures figures) throws Exception {
        LogBacklog backlog = LogBacklog.of(rig, Workload.orders("orders"));
        Workload orders = backlog.workload();
        long digest = PostgresTables.digest(rig, backlog);
        for (int run = 0; run < rig.runs(); run++) {
            double ours = report(figures, "Tailrace", deliver(rig, backlog, digest));
            String table = rig.newName("orders");
            try (AgentProcess agent = AgentProcess.debezium(rig, List.of(orders), true, rig.newFolder("cdc_raw"));
                    SinkWorker worker = SinkWorker.start(rig)) {
                String topic = orders.topic(agent.prefix());
                worker.add(table, topic, PostgresTables.debeziumOnItsEvents(worker, table));
                Cost.Meter meter = meter(rig, agent.program(), worker.program());
                agent.drain(List.of(backlog));
                worker.await(table, topic, List.of());
                figures.add(
                        "Tailrace's CPU over Debezium's",
                        ours / report(figures, "Debezium", meter.stop(backlog.writes())),
                        atMost(0.5));
            }
            PostgresTables.requireAndDrop(rig, table, digest);
            rig.kafka().deleteTopics();
        }
    }

    /** The builds take turns in going first, so that a drift in the machine's speed bears on both. */
    public static void againstBaseline(Rig rig, Figures figures) throws Exception {
        LogBacklog backlog = LogBacklog.of(rig, Workload.orders("orders"));
        long digest = PostgresTables.digest(rig, backlog);
        // Warms the servers up.
        deliver(rig, backlog, digest);
        for (int run = 0; run < rig.runs(); run++) {
            Map<Boolean, Cost> costs = new HashMap<>();
            for (boolean isBaseline : List.of(run % 2 == 0, run % 2 != 0)) {
                rig.kafka().deleteTopics();
                rig.useBaseline(isBaseline);
                Cost cost = deliver(rig, backlog, digest);
                report(figures, isBaseline ? "The baseline" : "This build", cost);
                costs.put(isBaseline, cost);
            }
            Cost baseline = requireNonNull(costs.get(true));
            Cost own = requireNonNull(costs.get(false));
            figures.add("Rate over the baseline's", own.perSecond() / baseline.perSecond(), atLeast(0.97));
            figures.add("CPU over the baseline's", own.cpuSeconds() / baseline.cpuSeconds());
        }
        rig.useBaseline(false);
    }

    private static Cost deliver(Rig rig, LogBacklog backlog, long digest) throws Exception {
        String table = rig.newName("orders");
        Cost cost;
        try (Flow flow = Flow.reconciled(rig, List.of(backlog.workload()));
                SinkWorker worker = SinkWorker.start(rig)) {
            String topic = backlog.workload().rowTopic(flow.prefix());
            worker.add(table, topic, PostgresTables.ours(worker, table));
            Cost.Meter meter =
                    meter(rig, flow.agents().get(0).program(), flow.readers().get(0), worker.program());
            flow.feed(backlog);
            worker.await(table, topic, List.of());
            cost = meter.stop(backlog.writes());
        }
        PostgresTables.requireAndDrop(rig, table, digest);
        return cost;
    }

    private static Cost.Meter meter(Rig rig, Usage... own) {
        return new Cost.Meter(Stream.concat(
                        Stream.of(own),
                        Stream.of("kafka", "registry", "postgres").map(rig::server))
                .toList());
    }

    private static double report(Figures figures, String who, Cost cost) {
        figures.add(who + ", rows/s", cost.perSecond());
        return figures.add(who + ", CPU-s per 100,000", cost.cpuPer100k());
    }
}
