package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atMost;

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
import java.util.List;
import java.util.stream.Stream;

/** A backlog goes from {@code cdc_raw} to Postgres, through new JVMs. The CPU of all but Cassandra counts. */
public final class PipelineSuite {
    private PipelineSuite() {}

    public static void compare(Rig rig, Figures figures) throws Exception {
        LogBacklog backlog = LogBacklog.of(rig, Workload.orders("orders"));
        Workload orders = backlog.workload();
        long digest = PostgresTables.digest(rig, backlog);
        for (int run = 0; run < rig.runs(); run++) {
            String table = rig.newName("orders");
            double ours;
            try (Flow flow = Flow.reconciled(rig, List.of(orders));
                    SinkWorker worker = SinkWorker.start(rig)) {
                String topic = orders.rowTopic(flow.prefix());
                worker.add(table, topic, PostgresTables.ours(worker, table));
                Cost.Meter meter = meter(
                        rig, flow.agents().get(0).program(), flow.readers().get(0), worker.program());
                flow.feed(backlog);
                worker.await(table, topic, List.of());
                ours = report(figures, "Tailrace", meter.stop(backlog.writes()));
            }
            PostgresTables.requireAndDrop(rig, table, digest);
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
