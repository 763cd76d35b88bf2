package io.tailrace.scylla.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.support.errors.SetupException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TableBackoffTest {
    private long now = 1_800_000_000_000L;
    private final TableBackoff trouble = new TableBackoff("k.t", () -> Instant.ofEpochMilli(now));

    @Test
    void noOutageHoweverLongCostsATableItsCheckpoints() {
        failFor(3600, new SetupException("no answer"));

        assertThat(trouble.lasting()).isPresent();
        assertThat(trouble.refusal()).isEmpty();
    }

    @Test
    void aRefusalCountsOnceItHasLastedAndUntilItIsKnownToBeOver() {
        TableRefusedException denied = new TableRefusedException("denied", new Exception());
        failFor(5, denied);
        assertThat(trouble.refusal()).isEmpty();
        failFor(20, denied);
        now += 3_600_000;
        assertThat(trouble.refusal()).contains("denied");

        trouble.end();
        assertThat(trouble.refusal()).isEmpty();
    }

    private void failFor(int seconds, SetupException failure) {
        for (int second = 0; second < seconds; second++) {
            now += 1000;
            if (trouble.allowsTrying()) {
                trouble.report(failure);
            }
        }
    }
}
