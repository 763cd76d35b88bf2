package io.tailrace.it.faults;

import io.tailrace.it.Stack;
import io.tailrace.sandbox.layout.Part;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;

/** A second reconciler or worker joins and leaves. Its folder stays, so a reconciler comes back with stale state. */
record Groups(Processes processes, Workload workload) {
    static final String RECONCILERS = "cdc-reconciler";

    private static final String TASK_START = "Sink task finished initialization";

    /** A newcomer gets no task while its state is far behind, so the first makes way for it and then comes back. */
    Fault secondReconciler(boolean leavesByKill) {
        return withSecond(Part.RECONCILER, leavesByKill, "committed alone", log -> {
            awaitReconcilers(2);
            processes.stop("reconciler");
            awaitCommit(RECONCILERS);
            processes.start("reconciler");
        });
    }

    Fault secondWorker(boolean leavesByKill) {
        return withSecond(Part.CONNECT, leavesByKill, "ran tasks", log -> {
            log.await(TASK_START);
            awaitCommit(sinks());
        });
    }

    /** The first is frozen until the second has taken over and gone further. It wakes with work that is no longer its. */
    Fault zombieReconciler() {
        return withSecond(Part.RECONCILER, false, "took over and committed", log -> {
            awaitReconcilers(2);
            processes.pause("reconciler");
            awaitReconcilers(1);
            awaitCommit(RECONCILERS);
            processes.resume("reconciler");
            awaitReconcilers(2);
        });
    }

    Fault zombieWorker() {
        return withSecond(Part.CONNECT, false, "took over every task and committed", log -> {
            log.await(TASK_START);
            processes.pause("connect");
            Patience.until(
                    "every task in the second worker",
                    () -> log.lines(TASK_START).stream()
                                    .map(line -> line.replaceFirst(".*id=", ""))
                                    .distinct()
                                    .count()
                            == 2L * sinks().length);
            awaitCommit(sinks());
            processes.resume("connect");
            workload.await(2 * Workload.PER_SECOND);
        });
    }

    /** @param meanwhile gets the second one's log */
    private Fault withSecond(Part part, boolean leavesByKill, String evidence, Consumer<Log> meanwhile) {
        String first = part == Part.CONNECT ? "connect" : "reconciler";
        Fault.Strike strike = () -> {
            String second = Stack.sandbox().addSecond(part);
            try {
                Log log = Log.fromNow(second);
                processes.start(second);
                meanwhile.accept(log);
                if (leavesByKill) {
                    processes.kill(second);
                } else {
                    processes.stop(second);
                }
            } finally {
                Stack.sandbox().remove(second);
            }
            return second + " " + evidence + ", and was " + (leavesByKill ? "killed" : "stopped");
        };
        return Fault.on(first, strike, first + "-2");
    }

    private static String[] sinks() {
        return WatermarkPlace.ofSandbox().stream()
                .map(sink -> "connect-" + sink.process())
                .toArray(String[]::new);
    }

    private static void awaitReconcilers(int count) {
        try (Admin admin = Stack.admin()) {
            Patience.until(count + " reconcilers", () -> {
                ConsumerGroupDescription group = admin.describeConsumerGroups(List.of(RECONCILERS))
                        .all()
                        .get()
                        .get(RECONCILERS);
                return group.groupState() == GroupState.STABLE
                        && group.members().size() == count;
            });
        }
    }

    /** Returns when one of the groups has got further than it is now. */
    static void awaitCommit(String... groups) {
        try (Admin admin = Stack.admin()) {
            long before = Patience.get("offsets", () -> committed(admin, groups));
            Patience.until("a commit by " + List.of(groups), () -> committed(admin, groups) > before);
        }
    }

    private static long committed(Admin admin, String... groups) throws InterruptedException, ExecutionException {
        long sum = 0;
        for (String group : groups) {
            sum += admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                    .mapToLong(OffsetAndMetadata::offset)
                    .sum();
        }
        return sum;
    }
}
