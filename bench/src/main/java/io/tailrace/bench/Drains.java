package io.tailrace.bench;

import static io.tailrace.bench.Figures.Target.atLeast;
import static io.tailrace.bench.Figures.Target.atMost;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Our agent and Debezium's drain the same backlogs. */
final class Drains {
    private static final String CPU = ", CPU-s per 100,000";

    private Drains() {}

    /** Each in a new JVM, so the compilers' work counts. */
    static void agents(Rig rig, Figures figures) throws Exception {
        Backlog backlog = Backlog.of(rig, Workload.orders("orders"));
        List<Workload> tables = List.of(backlog.workload());
        for (int run = 0; run < rig.runs(); run++) {
            double ours;
            try (Agent agent = Agent.ours(rig, tables)) {
                ours = report(figures, "Tailrace", agent, backlog, atMost(200));
            }
            try (Agent agent = Agent.debezium(rig, tables, false, rig.newFolder("cdc_raw"))) {
                figures.add(
                        "Debezium's CPU over Tailrace's",
                        report(figures, "Debezium", agent, backlog, Figures.Target.NONE) / ours,
                        atLeast(5));
            }
            try (Agent agent = Agent.debezium(
                    rig, tables, false, rig.newFolder("cdc_raw"), Launcher.compilerAndCollector("agent"))) {

                figures.add(
                        "The same with our JVM options",
                        report(figures, "Debezium with our JVM options", agent, backlog, Figures.Target.NONE) / ours,
                        atLeast(5));
            }
        }
    }

    private static double report(Figures figures, String name, Agent agent, Backlog backlog, Figures.Target memory)
            throws Exception {
        figures.add(name + ", CPU-s to start", agent.program().cpuSeconds());
        Cost cost = drain(agent, backlog);
        figures.add(name + ", changes/s", cost.perSecond());
        figures.add(name + ", peak RSS, MB", agent.program().peakMegabytes(), memory);
        return figures.add(name + CPU, cost.cpuPer100k());
    }

    private static Cost drain(Agent agent, Backlog backlog) throws Exception {
        Cost cost = agent.drain(List.of(backlog));
        agent.rig()
                .kafka()
                .requireComplete(backlog.workload().topic(agent.prefix()), backlog.changes(), backlog.rows());
        return cost;
    }

    /** Other kinds of writes, one kind after the other through the same JVMs. The reconciler merges them too. */
    static void shapes(Rig rig, Figures figures) throws Exception {
        int writes = rig.rows() / 300 * 100;
        List<Backlog> backlogs = List.of(
                Backlog.of(rig, Workload.orders("orders")),
                Backlog.of(rig, Workload.updates(writes), writes, 0),
                Backlog.of(rig, Workload.widePartitions(), writes, 0),
                Backlog.of(rig, Workload.collections(), writes, 0),
                Backlog.of(rig, Workload.wideRows(), writes, 0),
                Backlog.of(rig, Workload.mostlyUncaptured()));
        List<Workload> tables = backlogs.stream().map(Backlog::workload).toList();
        for (int run = 0; run < rig.runs(); run++) {
            Deque<Flow.Costs> ours = new ArrayDeque<>();
            try (Flow flow = Flow.reconciled(rig, tables)) {
                for (Backlog backlog : backlogs) {
                    ours.add(flow.feed(backlog));
                    rig.kafka()
                            .requireComplete(
                                    backlog.workload().rowTopic(flow.prefix()), backlog.changes(), backlog.rows());
                }
            }
            try (Agent agent = Agent.debezium(rig, tables, false, rig.newFolder("cdc_raw"))) {
                for (Backlog backlog : backlogs) {
                    String name = backlog.workload().table();
                    Flow.Costs costs = ours.remove();
                    double peer = drain(agent, backlog).cpuPer100k();
                    figures.add(name + ", agent" + CPU, costs.agents().cpuPer100k());
                    figures.add(
                            name + ", Debezium's CPU over the agent's",
                            peer / costs.agents().cpuPer100k());
                    figures.add(name + ", reconciler" + CPU, costs.readers().cpuPer100k());
                }
            }
        }
    }
}
