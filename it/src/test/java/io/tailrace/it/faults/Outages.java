package io.tailrace.it.faults;

import io.tailrace.it.Stack;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A process is killed or frozen, at any moment or inside some piece of work. */
record Outages(Processes processes, Workload workload) {
    /** Well within the ten seconds after which the reconciler would be fenced instead. */
    static final int COMMIT_TIMEOUT_SECONDS = 4;

    /** Work may end just before the blow. */
    private static final int TRIES = 40;

    /** A commit is due in only some of the moments at which Kafka may be frozen. */
    private static final int FREEZES = 40;

    /** A piece of work that is under way, and soon over. */
    interface Work extends AutoCloseable {
        /** How far it has come, which is asked with the victim frozen; null if it has ended. */
        String unfinished() throws Exception;

        @Override
        default void close() {}
    }

    /** What happens to a process, and for how many writes. */
    record Blow(boolean kills, int writes) {}

    static List<String> brokers() {
        return Stream.of("kafka", "kafka-2", "kafka-3")
                .limit(Stack.endpoints().kafka().split(",", -1).length)
                .toList();
    }

    Fault anyTime(String victim, Blow blow) {
        return Fault.on(victim, () -> {
            if (!blow.kills()) {
                processes.pause(victim);
            }
            return finish(victim, blow);
        });
    }

    /**
     * The victim is frozen first, to see whether the work is still unfinished. If it is not, more is begun.
     *
     * @param begin returns as soon as the victim is seen to be at the work
     */
    Fault inside(String victim, Blow blow, Callable<Work> begin, String... alsoClaimed) {
        Fault.Strike strike = () -> {
            for (int tries = 1; tries <= TRIES; tries++) {
                try (Work work = begin.call()) {
                    processes.pause(victim);
                    String reached = work.unfinished();
                    if (reached != null) {
                        return "at try " + tries + ", " + reached + ", " + finish(victim, blow);
                    }
                    processes.resume(victim);
                }
            }
            throw new AssertionError("The work had ended before " + victim + " was struck, " + TRIES + " times");
        };
        return Fault.on(victim, strike, alsoClaimed);
    }

    /** Kafka is frozen until a commit has timed out. Streams then starts its tasks again, in the objects that it has.
     * A try misses if the commit first waits for records in flight, which it does without limit. */
    Fault commitTimeout() {
        Fault.Strike strike = () -> {
            for (int tries = 1; tries <= FREEZES; tries++) {
                Groups.awaitCommit(Groups.RECONCILERS);
                workload.await(3 * Workload.PER_SECOND);
                Log log = Log.fromNow("reconciler");
                brokers().forEach(processes::pause);
                workload.await((COMMIT_TIMEOUT_SECONDS + 2) * Workload.PER_SECOND);
                brokers().forEach(processes::resume);
                Groups.awaitCommit(Groups.RECONCILERS);
                if (!log.lines("has not completed a transaction in time").isEmpty()) {
                    return "at try " + tries + ", the reconciler gave up its transaction and went on";
                }
            }
            throw new AssertionError("No commit was due while Kafka was frozen, " + FREEZES + " times");
        };
        return Fault.on("kafka", strike, "reconciler");
    }

    private String finish(String victim, Blow blow) {
        if (!blow.kills()) {
            workload.await(blow.writes());
            processes.resume(victim);
            return "frozen for " + blow.writes() + " writes";
        }
        long killed = processes.kill(victim);
        workload.await(blow.writes());
        processes.start(victim);
        return "pid " + killed + " is now " + processes.pid(victim);
    }
}
