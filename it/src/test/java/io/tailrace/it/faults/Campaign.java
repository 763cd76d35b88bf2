package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.it.Stack;
import io.tailrace.it.faults.Kinds.Planned;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One run: tables and writes, the faults, and then the audit and a summary. */
final class Campaign {
    private static final long SEED = Long.getLong("faults.seed", 1);

    private Campaign() {}

    /** @param window how many faults may begin before a write must have reached every sink */
    static void run(Function<Kinds, List<Planned>> planner, int window) throws Exception {
        assumeTrue(Stack.NODES >= 3, "Writes need a quorum while a node is away");
        Processes processes = new Processes();
        Timeline timeline = new Timeline();
        timeline.note("The seed is -Dfaults.seed=" + SEED);
        Log worker = Log.fromNow("connect");
        Set<String> founders = IntStream.rangeClosed(1, Stack.NODES)
                .mapToObj(node -> Stack.node(node).getHostId().toString())
                .collect(Collectors.toSet());
        Workload workload = new Workload(processes, SEED);
        Marks marks = new Marks(workload);
        List<Planned> plan = planner.apply(new Kinds(processes, workload, marks, SEED));
        List<Throwable> failures;
        WatermarkChecker watermarks = new WatermarkChecker(processes, SEED);
        try (workload;
                watermarks) {
            workload.start();
            marks.pass();
            watermarks.awaitEverySink();
            timeline.note("The tables flow to every sink, and " + plan.size() + " faults are planned");
            failures = new Schedule(processes, marks, timeline).run(plan, window);
            if (failures.isEmpty()) {
                watermarks.awaitEverySink();
            }
        }
        timeline.note("The faults are over, and the writes have stopped");

        Audit audit = new Audit(founders);
        assertAll(
                "With -Dfaults.seed=" + SEED,
                () -> assertAll(failures.stream().map(failure -> () -> {
                    throw failure;
                })),
                () -> {
                    awaitRest(marks);
                    timeline.note("The pipeline has caught up");
                },
                audit::sinksEqualSelect,
                audit::historiesAreChains,
                audit::nothingNeededAResync,
                audit::resyncsKeptEveryRow,
                Leases::noneExpired,
                () -> assertThat(watermarks.lies().stream().limit(20))
                        .as("watermarks that lied")
                        .isEmpty(),
                // A worker's next start would have hidden it.
                () -> assertThat(worker.lines("id=(postgres|elasticsearch|redis|iceberg)-\\d.*unrecoverable exception"))
                        .as("sink tasks that failed")
                        .isEmpty(),
                () -> assertThat(workload.acknowledged()).as("writes").isGreaterThan(workload.failed()));
        System.out.print(summary(plan, workload, audit, watermarks, timeline));
    }

    private static void awaitRest(Marks marks) {
        Patience.get("every node", () -> Stack.source().session().execute("SELECT * FROM " + Marks.TABLE));
        Resyncs.awaitAll();
        marks.pass();
    }

    private static String summary(
            List<Planned> plan, Workload workload, Audit audit, WatermarkChecker watermarks, Timeline timeline)
            throws Exception {
        String kinds = plan.stream()
                .collect(Collectors.groupingBy(Planned::kind, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(kind -> kind.getKey() + " " + kind.getValue())
                .collect(Collectors.joining(", "));
        return """

                | Seed %d | Nothing was lost |
                |---|---|
                | Faults | %d: %s |
                | Random statements | %,d acknowledged, and %,d that failed or timed out |
                | Events | %,d change events, and %,d row events, each key's in one chain |
                | Rows | %,d in %d tables, equal to `SELECT` in %s |
                | Watermarks | %s |
                | Time | %d min %d s, without the sandbox's start |

                """.formatted(
                        SEED,
                        plan.size(),
                        kinds,
                        workload.acknowledged(),
                        workload.failed(),
                        audit.changeEvents(),
                        audit.rowEvents(),
                        audit.rows(),
                        audit.tables(),
                        audit.sinks(),
                        watermarks.summary(),
                        timeline.elapsed().toMinutes(),
                        timeline.elapsed().toSecondsPart());
    }
}
