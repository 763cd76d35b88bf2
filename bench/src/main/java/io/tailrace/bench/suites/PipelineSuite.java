package io.tailrace.bench.suites;

import static io.tailrace.bench.measure.Figures.Target.atLeast;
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
import java.util.concurrent.FutureTask;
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

    /**
     * Both builds work at the same time, so that each change of the machine's speed bears on both alike. The one that is started
     * first has compiled more by then, so a run has both orders. The servers' CPU cannot be told apart, and shows only in the rate.
     */
    public static void againstBaseline(Rig rig, Figures figures) throws Exception {
        LogBacklog backlog = LogBacklog.of(rig, Workload.orders("orders"));
        long digest = PostgresTables.digest(rig, backlog);
        // Warms the servers up.
        deliver(rig, backlog, digest);
        for (int run = 0; run < rig.runs(); run++) {
            double rate = 1;
            double cpu = 1;
            for (boolean isBaselineFirst : List.of(true, false)) {
                List<Cost> costs = sideBySide(rig, backlog, digest, isBaselineFirst);
                Cost own = costs.get(isBaselineFirst ? 1 : 0);
                Cost baseline = costs.get(isBaselineFirst ? 0 : 1);
                cpu *= report(figures, "This build", own) / report(figures, "The baseline", baseline);
                rate *= own.perSecond() / baseline.perSecond();
            }
            figures.add("Rate over the baseline's", Math.sqrt(rate), atLeast(0.97));
            figures.add("CPU over the baseline's", Math.sqrt(cpu), atMost(1.03));
        }
        rig.useBaseline(false);
    }

    /** In the order of their starts. */
    private static List<Cost> sideBySide(Rig rig, LogBacklog backlog, long digest, boolean isBaselineFirst)
            throws Exception {
        rig.kafka().deleteTopics();
        rig.useBaseline(isBaselineFirst);
        try (Route first = Route.start(rig, backlog)) {
            rig.useBaseline(!isBaselineFirst);
            try (Route second = Route.start(rig, backlog)) {
                FutureTask<Cost> beside = new FutureTask<>(() -> first.deliver(new Cost.Meter(first.programs())));
                new Thread(beside, "first-build").start();
                Cost last = second.deliver(new Cost.Meter(second.programs()));
                List<Cost> costs = List.of(beside.get(), last);
                PostgresTables.requireAndDrop(rig, first.table(), digest);
                PostgresTables.requireAndDrop(rig, second.table(), digest);
                return costs;
            }
        }
    }

    private static Cost deliver(Rig rig, LogBacklog backlog, long digest) throws Exception {
        try (Route route = Route.start(rig, backlog)) {
            Cost cost = route.deliver(meter(rig, route.programs().toArray(Usage[]::new)));
            PostgresTables.requireAndDrop(rig, route.table(), digest);
            return cost;
        }
    }

    /** An agent, a reconciler and a Postgres sink that wait for a backlog. */
    private record Route(LogBacklog backlog, Flow flow, SinkWorker worker, String table) implements AutoCloseable {
        static Route start(Rig rig, LogBacklog backlog) throws Exception {
            Flow flow = Flow.reconciled(rig, List.of(backlog.workload()));
            Route route = new Route(backlog, flow, SinkWorker.start(rig), rig.newName("orders"));
            route.worker.add(route.table, route.topic(), PostgresTables.ours(route.worker, route.table));
            return route;
        }

        String topic() {
            return backlog.workload().rowTopic(flow.prefix());
        }

        List<Usage> programs() {
            return List.of(flow.agents().get(0).program(), flow.readers().get(0), worker.program());
        }

        Cost deliver(Cost.Meter meter) throws Exception {
            flow.feed(backlog);
            worker.await(table, topic(), List.of());
            return meter.stop(backlog.writes());
        }

        @Override
        public void close() {
            worker.close();
            flow.close();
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
