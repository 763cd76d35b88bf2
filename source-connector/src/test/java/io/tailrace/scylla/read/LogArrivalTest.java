package io.tailrace.scylla.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.scylla.offsets.GapMarks;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.read.LogArrival.Verdict;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LogArrivalTest {
    private static final int TTL_SECONDS = 86_400;
    private static final long RESCAN = 30_000;
    private static final long FLOOR = 1_800_000_000_000L;
    private static final int TRIES = 2000;

    private final Random random = new Random(1);

    @Test
    void aWriteThatBothReadingsMissedIsFound() {
        for (int i = 0; i < TRIES; i++) {
            long written = FLOOR + random.nextInt(100_000);
            long arrived = written + RESCAN + random.nextInt(1 << random.nextInt(24));

            assertThat(judge(written, arrived, arrived, RESCAN)).isEqualTo(Verdict.LATE);
            assertThat(judge(written, arrived, arrived + 10_000, RESCAN)).isEqualTo(Verdict.KNOWN);
        }
    }

    @Test
    void oneThatIsOlderThanASnapshotWhichMissedItNeedsAnother() {
        for (int i = 0; i < TRIES; i++) {
            long written = FLOOR - 1 - random.nextInt(100_000);
            long arrived = FLOOR + RESCAN + random.nextInt(5000);

            assertThat(judge(written, arrived, FLOOR, RESCAN)).isEqualTo(Verdict.BENEATH_SNAPSHOT);
        }
    }

    @Test
    void aWriteOnTimeIsNotRepeatedAndUnderNoWindowStartsAResync() {
        for (int i = 0; i < TRIES; i++) {
            long written = FLOOR + random.nextInt(4000) - 2000;
            long arrived = written + random.nextInt(400);

            assertThat(judge(written, arrived, FLOOR, RESCAN)).isEqualTo(Verdict.KNOWN);
            assertThat(judge(written, arrived, FLOOR, 1000)).isNotEqualTo(Verdict.BENEATH_SNAPSHOT);
        }
    }

    /** The node's clock is off by any amount, and counts whole seconds. */
    private Verdict judge(long written, long arrived, long swept, long rescan) {
        long skew = random.nextLong(-100_000, 100_000);
        long asked = arrived + random.nextInt(3_600_000);
        long left = (arrived + skew) / 1000 + TTL_SECONDS - (asked + random.nextInt(500) + skew) / 1000;
        SliceCheckpoint slice = new SliceCheckpoint(
                new UUID(1, 1), new UUID(2, 2), 0, 1, FLOOR, asked, true, 0, new GapMarks(0, 0, swept, false));
        return LogArrival.of(TTL_SECONDS * 1000L, (int) left, asked, asked + 500)
                .judge(written, slice, rescan);
    }
}
