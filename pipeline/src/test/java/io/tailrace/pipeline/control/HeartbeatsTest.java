package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.ControlRecord.Heartbeat;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HeartbeatsTest {
    private static final UUID A = new UUID(0, 1);
    private static final UUID B = new UUID(0, 2);

    @Test
    void factsAreOptional() {
        NodeFacts facts = new NodeFacts("db-1:9042", 7, 100, 400, 9, true, false, true, 20_001);
        Heartbeat with = new Heartbeat(A, 20, 10, Set.of(B), Set.of(), facts);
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

        ring.take(new Heartbeat(B, 100_500, 98_000, Set.of(A)));
        assertThat(ring.isSilent(B)).isFalse();
        assertThat(ring.caughtUpTo()).isEqualTo(98_000);

        ring.take(new Heartbeat(A, 110_000, 109_000, Set.of(B)));
        assertThat(ring.isSilent(B)).isTrue();

        ring.take(new Heartbeat(A, 111_000, 110_000, Set.of()));
        assertThat(ring.nodes()).containsOnly(A);
    }

    @Test
    void aSilentNodeHoldsTimeBackUntilEveryNodeThatSpeaksSeesItDown() {
        UUID c = new UUID(0, 3);
        Ring ring = new Ring();
        ring.take(new Heartbeat(c, 50_000, 49_000, Set.of(A, B), Set.of(A, B), null));
        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B, c), Set.of(c), null));
        ring.take(new Heartbeat(B, 100_000, 98_000, Set.of(A, c)));
        assertThat(ring.caughtUpTo()).isEqualTo(49_000);

        ring.take(new Heartbeat(B, 101_000, 100_000, Set.of(A, c), Set.of(c), null));
        assertThat(ring.running()).containsOnly(A, B);
        assertThat(ring.caughtUpTo()).isEqualTo(99_000);

        ring.take(new Heartbeat(c, 101_000, 60_000, Set.of(A, B)));
        assertThat(ring.caughtUpTo()).as("a node that speaks is up").isEqualTo(60_000);
    }

    @Test
    void aClockThatWasAheadLeavesNoNodeSilentOnceItIsPutRight() {
        Ring ring = new Ring();
        ring.take(new Heartbeat(A, 9_000_000, 9_000_000, Set.of(B)));
        ring.take(new Heartbeat(B, 100_000, 99_000, Set.of(A)));
        ring.take(new Heartbeat(A, 100_500, 100_000, Set.of(B)));

        assertThat(ring.nodes()).hasSize(2).noneMatch(ring::isSilent);
        assertThat(ring.caughtUpTo()).isEqualTo(99_000);
    }
}
