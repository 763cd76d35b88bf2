package io.tailrace.bench.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OrderHistoryTest {
    private static final int WRITES = 5000;

    @Test
    void theOutcomeIsThatOfApplyingEveryWrite() {
        OrderHistory history = OrderHistory.halfUpdates();
        Map<Long, Long> table = new HashMap<>();
        for (long number = 0; number < WRITES; number++) {
            OrderHistory.Write write = history.writes().apply(number);
            assertThat(table.put(write.row(), number) == null).isEqualTo(write.isInsert());
        }

        long checksum = table.values().stream().mapToLong(Long::longValue).sum();
        assertThat(history.after(WRITES)).isEqualTo(new OrderHistory.Outcome(WRITES / 2, checksum));
    }

    @Test
    void compactionLeavesOneWriteForEachRowAndTheSameOutcome() {
        OrderHistory history = OrderHistory.insertsThenUpdates(1000);
        OrderHistory compacted = history.compacted(WRITES);

        assertThat(LongStream.range(0, WRITES).mapToObj(compacted.writes()).filter(Objects::nonNull))
                .hasSize(1000);
        assertThat(compacted.after(WRITES)).isEqualTo(history.after(WRITES));
    }
}
