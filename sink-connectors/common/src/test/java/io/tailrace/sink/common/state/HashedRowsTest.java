package io.tailrace.sink.common.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class HashedRowsTest {
    @Test
    void itHoldsExactlyWhatWasAddedAlsoOnceItHasLeftTheHeap() {
        HashedRows rows = new HashedRows();
        assertThat(rows.isEmpty()).isTrue();

        new Random(1).longs(1_000_000).forEach(rows::add);
        rows.add(0);

        assertThat(new Random(1).longs(1_000_000).allMatch(rows::contains)).isTrue();
        assertThat(new Random(2).longs(100_000).noneMatch(rows::contains)).isTrue();
        assertThat(rows.contains(0)).isTrue();
    }
}
