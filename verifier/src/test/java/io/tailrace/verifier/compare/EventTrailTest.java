package io.tailrace.verifier.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.RowImage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EventTrailTest {
    private static RowImage row(int bytes) {
        return new RowImage(
                PartitionKey.of(List.of(ByteString.EMPTY)), List.of(), Map.of("v", ByteString.wrap(new byte[bytes])));
    }

    @Test
    void oneThatOverflowsKeepsItsLatestStatesButCannotBlameASinkUntilItRestarts() {
        EventTrail trail = new EventTrail(5000);
        assertThat(trail.restart()).isFalse();
        List.of(2000, 2001, 2002).forEach(bytes -> trail.add(row(bytes)));

        assertThat(trail.latest()).containsExactly(Optional.of(row(2001)), Optional.of(row(2002)));
        assertThat(trail.states()).isEmpty();

        assertThat(trail.restart()).isTrue();
        trail.add(null);
        assertThat(trail.states()).containsExactly(Optional.of(row(2002)), Optional.empty());
    }
}
