package io.tailrace.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.topic.ControlRecord.Heartbeat;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HeartbeatsTest {
    private static final UUID A = new UUID(0, 1);
    private static final UUID B = new UUID(0, 2);

    @Test
    void factsAreOptional() {
        NodeFacts facts = new NodeFacts("db-1:9042", 7, 100, 400, 9, true, false, true, 20_001);
        Heartbeat with = new Heartbeat(A, 20, 10, Set.of(B), facts);
        Heartbeat without = new Heartbeat(A, 20, 10, Set.of(B));

        assertThat(ControlRecord.parse(with.key().getBytes(UTF_8), with.value()))
                .contains(with);
        assertThat(ControlRecord.parse(with.key().getBytes(UTF_8), without.value()))
                .contains(without);
        assertThat(new String(without.value(), UTF_8)).doesNotContain("facts");
    }

    @Test
    void aNodeIsInTheRingFromWhenAPeerNamesItUntilNoneDoes() {
        Ring ring = new Ring();
        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B)));
        assertThat(ring.nodes()).containsOnly(A, B);
        assertThat(ring.isSilent(B)).isTrue();
        assertThat(ring.caughtUpTo()).isZero();
        assertThat(ring.liveCaughtUpTo()).isEqualTo(99_000);

        ring.take(new Heartbeat(B, 100_500, 98_000, Set.of(A)));
        assertThat(ring.isSilent(B)).isFalse();
        assertThat(ring.caughtUpTo()).isEqualTo(98_000);

        ring.take(new Heartbeat(A, 110_000, 109_000, Set.of(B)));
        assertThat(ring.isSilent(B)).isTrue();

        ring.take(new Heartbeat(A, 111_000, 110_000, Set.of()));
        assertThat(ring.nodes()).containsOnly(A);
    }

    @Test
    void aClockThatWasAheadLeavesNoNodeSilentOnceItIsPutRight() {
        Ring ring = new Ring();
        ring.take(new Heartbeat(A, 9_000_000, 9_000_000, Set.of(B)));
        ring.take(new Heartbeat(B, 100_000, 99_000, Set.of(A)));
        ring.take(new Heartbeat(A, 100_500, 100_000, Set.of(B)));

        assertThat(ring.nodes()).hasSize(2).noneMatch(ring::isSilent);
        assertThat(ring.liveCaughtUpTo()).isEqualTo(99_000);
    }
}
