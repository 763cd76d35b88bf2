package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Stack;
import io.tailrace.it.TopicReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An outage that outlasts TTLs several times over, while their rows are renewed in time. No such row may expire downstream. */
final class Leases {
    private static final String TABLE = Workload.SINGLE + ".leases";
    private static final int TTL_SECONDS = 12;
    private static final int RENEWALS = 3 * TTL_SECONDS;
    /** Enough to fall on every node. */
    private static final String ROWS =
            IntStream.range(0, 20).mapToObj(Integer::toString).collect(Collectors.joining(", ", "(", ")"));

    private final Processes processes;
    private final Workload workload;
    private final Marks marks;

    Leases(Processes processes, Workload workload, Marks marks) {
        this.processes = processes;
        this.workload = workload;
        this.marks = marks;
        Stack.source().changeSchema("CREATE TABLE " + TABLE + " (p int PRIMARY KEY, v int) WITH cdc = true");
        renew(0);
    }

    /** It claims the ring, so that no renewal waits for a node. */
    Fault outage(String victim) {
        Fault.Strike strike = () -> {
            try {
                renew(TTL_SECONDS);
                processes.kill(victim);
                for (int i = 0; i < RENEWALS; i++) {
                    workload.await(Workload.PER_SECOND);
                    renew(TTL_SECONDS);
                }
            } finally {
                renew(0);
            }
            processes.start(victim);
            marks.pass();
            return "it was away for " + RENEWALS + " renewals of a TTL of " + TTL_SECONDS + " s";
        };
        return Fault.on(victim, strike, Fault.RING);
    }

    private void renew(int seconds) {
        workload.insist(SimpleStatement.newInstance(
                "UPDATE " + TABLE + " USING TTL " + seconds + " SET v = 1 WHERE p IN " + ROWS));
    }

    static void noneExpired() {
        List<String> deleted = new ArrayList<>();
        try (TopicReader events = TopicReader.rows(TABLE)) {
            events.drain(event -> {
                if (event.text("op").equals("d")) {
                    deleted.add(event.text("before"));
                }
            });
        }
        assertThat(deleted)
                .as("rows that were deleted, though their TTL was renewed in time")
                .isEmpty();
    }
}
