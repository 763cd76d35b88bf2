package io.tailrace.scylla.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TableBackoffTest {
    private long now = 1_800_000_000_000L;
    private final TableBackoff backoff = new TableBackoff("k.t", () -> Instant.ofEpochMilli(now));

    @Test
    void noOutageHoweverLongCostsATableItsCheckpoints() {
        failFor(3600, new UnavailableException("no answer"));

        assertThat(backoff.lasting()).isPresent();
        assertThat(backoff.refusal()).isEmpty();
    }

    @Test
    void aRefusalCountsOnceItHasLastedAndUntilItIsKnownToBeOver() {
        TableRefusedException denied = new TableRefusedException("denied");
        failFor(5, denied);
        assertThat(backoff.refusal()).isEmpty();
        failFor(20, denied);
        now += 3_600_000;
        assertThat(backoff.refusal()).contains("denied");

        backoff.end();
        assertThat(backoff.refusal()).isEmpty();
    }

    private void failFor(int seconds, TailraceException failure) {
        for (int second = 0; second < seconds; second++) {
            now += 1000;
            if (backoff.allowsTrying()) {
                backoff.report(failure);
            }
        }
    }
}
