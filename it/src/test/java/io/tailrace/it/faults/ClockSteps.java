package io.tailrace.it.faults;

import io.tailrace.it.FakeClock;
import io.tailrace.it.Scraped;
import io.tailrace.it.Stack;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Map;

/** One process's wall clock steps back while it runs, through libfaketime. The machine's clock is left alone. */
record ClockSteps(Processes processes) {

    /**
     * The step is longer than any wait here, so the process must get on without its clock catching up. Kafka is claimed:
     * a step while that is away is a documented limit.
     */
    Fault back(String victim, Duration step) {
        Fault.Strike strike = () -> {
            FakeClock clock = new FakeClock(Stack.sandbox().folder(victim).resolve("clock"));
            clock.set(Duration.ZERO);
            restartUnder(victim, clock);
            Log log = Log.fromNow(victim);
            try {
                clock.set(step.negated());
                Patience.until(victim + "'s clock to be behind", () -> behind(victim) > step.toMillis() / 2);
                log.await("The clock has stepped back");
                if (victim.equals("reconciler")) {
                    log.await("Reconciler is running");
                    awaitGrowth(victim, "tailrace_reconciler_row_events_total");
                    Groups.awaitCommit(Groups.RECONCILERS);
                } else {
                    awaitGrowth(victim, "tailrace_agent_changes_total");
                }
            } finally {
                clock.set(Duration.ZERO);
            }
            Patience.until(victim + "'s clock to be right", () -> Math.abs(behind(victim)) < step.toMillis() / 2);
            return "it published with its clock " + step.toMinutes() + " minutes behind";
        };
        return Fault.on(victim, strike, "kafka");
    }

    private void restartUnder(String victim, FakeClock clock) throws IOException {
        Stack.sandbox().environment(victim, clock.variables());
        try {
            processes.stop(victim);
            processes.start(victim);
        } finally {
            Stack.sandbox().environment(victim, Map.of());
        }
        FakeClock.cleanUpAfter(processes.pid(victim));
    }

    /** By the Date header of its metrics. */
    private static long behind(String victim) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(Stack.endpoints().metrics(victim) + "/metrics")
                        .toURL()
                        .openConnection();
        try {
            return System.currentTimeMillis() - connection.getHeaderFieldDate("Date", Long.MAX_VALUE);
        } finally {
            connection.disconnect();
        }
    }

    private static void awaitGrowth(String victim, String metric) {
        double before = Patience.get(metric, () -> Scraped.of(victim).sum(metric));
        Patience.until(metric + " to grow", () -> Scraped.of(victim).sum(metric) > before);
    }
}
