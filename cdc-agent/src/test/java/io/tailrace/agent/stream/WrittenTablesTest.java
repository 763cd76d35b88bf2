package io.tailrace.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WrittenTablesTest {
    private static final TableName TABLE = new TableName("k", "t");

    private final WrittenTables written = new WrittenTables(100_000);

    private boolean isIdle(long now, long count, long since) {
        return written.at(now, Set.of(TABLE), table -> count).isIdleSince(TABLE, since);
    }

    @Test
    void nothingIsKnownOfTheTimeBeforeTheStart() {
        assertThat(isIdle(101_000, 0, 99_999)).isFalse();
        assertThat(isIdle(101_000, 0, 100_000)).isTrue();
    }

    @Test
    void aTableIsIdleOnlyFromAfterItsLastChange() {
        assertThat(isIdle(110_000, 1, 109_500)).isFalse();
        assertThat(isIdle(114_000, 1, 113_500)).isFalse();
        assertThat(isIdle(116_000, 1, 110_000)).isFalse();
        assertThat(isIdle(116_000, 1, 115_500)).isTrue();
    }
}
