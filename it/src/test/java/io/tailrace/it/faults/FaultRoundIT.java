package io.tailrace.it.faults;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A short round of faults on the shared sandbox. It runs last, so that it spoils no other test, and has no fault that
 * resyncs other tests' tables or that waits for a transaction to time out.
 */
@Order(Integer.MAX_VALUE)
@Tag("long")
class FaultRoundIT {
    private static final List<String> KINDS = List.of(
            "kill in a batch",
            "kill in a snapshot",
            "kill reconciler",
            "kill connect",
            "kill postgres",
            "kill redis",
            "pause kafka",
            "pause cassandra",
            "pause elasticsearch",
            "full disk",
            "empty index");

    @Test
    void nothingIsLost() throws Exception {
        Campaign.run(kinds -> kinds.plan(KINDS), 8);
    }
}
