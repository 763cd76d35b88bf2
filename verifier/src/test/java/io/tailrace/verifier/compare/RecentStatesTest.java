package io.tailrace.verifier.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.RowImage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecentStatesTest {
    private static RowImage row(int bytes) {
        return new RowImage(
                PartitionKey.of(List.of(ByteString.EMPTY)), List.of(), Map.of("v", ByteString.wrap(new byte[bytes])));
    }

    @Test
    void keepsTheLatestStatesThatFit() {
        RecentStates states = new RecentStates(5000);
        List.of(2000, 2001, 2001, 2002).forEach(bytes -> states.add(row(bytes)));
        assertThat(states.present()).containsExactly(row(2001), row(2002));

        states.add(row(9000));
        assertThat(states.present()).containsExactly(row(9000));
    }

    @Test
    void aPastAbsenceProvesNothing() {
        RecentStates states = new RecentStates(5000);
        states.add(null);
        assertThat(states.isAbsent()).isTrue();

        states.add(row(1));
        assertThat(states.isAbsent()).isFalse();
    }
}
