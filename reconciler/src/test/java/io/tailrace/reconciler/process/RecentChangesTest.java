package io.tailrace.reconciler.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.events.ChangeReader;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecentChangesTest {
    private final RecentChanges recent = new RecentChanges();
    private final RecentChanges.Fingerprinter task = recent.newFingerprinter();

    @Test
    void aCopyIsKnownOnlyToTheTaskThatMergedItAndUntilItsTablesChange() {
        recent.add(task.of(change(1), 7));

        assertThat(recent.contains(task.of(change(1), 7))).isTrue();
        assertThat(recent.contains(task.of(change(2), 7))).isFalse();
        assertThat(recent.contains(task.of(change(1), 8))).isFalse();
        assertThat(recent.contains(recent.newFingerprinter().of(change(1), 7))).isFalse();
    }

    /** Bounded. */
    @Test
    void theOldestOfABucketIsForgottenAndHalfAFingerprintIsNoMatch() {
        LongStream.range(1, 6).forEach(low -> recent.add(new RecentChanges.Fingerprint(9, low)));

        assertThat(LongStream.range(1, 7).filter(low -> recent.contains(new RecentChanges.Fingerprint(9, low))))
                .containsExactly(2L, 3L, 4L, 5L);
        assertThat(recent.contains(new RecentChanges.Fingerprint(9 + (1L << 40), 5)))
                .isFalse();
    }

    private static ChangeReader.Content change(int value) {
        return new ChangeReader.Content(new TableName("k", "t"), new byte[] {0, 0, (byte) value}, 1, 2);
    }
}
