package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeartbeatsTest {
    private static final UUID A = new UUID(0, 1);
    private static final UUID B = new UUID(0, 2);

    @Test
    void factsAreOptional() {
        NodeFacts facts = new NodeFacts("db-1:9042", 7, 100, 400, 9, true, false, true, 20_001, 512);
        Heartbeat with = new Heartbeat(A, 20, 10, Set.of(B), Set.of(), RecentWrites.UNKNOWN, facts);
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
        ring.take(new Heartbeat(c, 50_000, 49_000, Set.of(A, B), Set.of(A, B), RecentWrites.UNKNOWN, null));
        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B, c), Set.of(c), RecentWrites.UNKNOWN, null));
        ring.take(new Heartbeat(B, 100_000, 98_000, Set.of(A, c)));
        assertThat(ring.caughtUpTo()).isEqualTo(49_000);

        ring.take(new Heartbeat(B, 101_000, 100_000, Set.of(A, c), Set.of(c), RecentWrites.UNKNOWN, null));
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

    @Test
    void aRoundOfHeartbeatsListsThePeersOnceAndAnyReaderLearnsTheRingFromIt() {
        Set<UUID> all = IntStream.range(0, 50).mapToObj(n -> new UUID(0, n)).collect(toSet());
        Map<UUID, PeerListTurns> turns = all.stream().collect(toMap(node -> node, node -> new PeerListTurns()));
        for (int round = 0; round < 120; round++) {
            Ring ring = new Ring();
            int lists = 0;
            for (UUID node : all) {
                Set<UUID> peers =
                        all.stream().filter(other -> !other.equals(node)).collect(toSet());
                Heartbeat sent = turns.get(node).next(new Heartbeat(node, 100_000, 99_000, peers));
                ring.take((Heartbeat) ControlRecord.parse(sent.key().getBytes(UTF_8), sent.value())
                        .orElseThrow());
                lists += sent.peers() == null ? 0 : 1;
            }
            assertThat(lists).isEqualTo(round == 0 ? 50 : 1);
            assertThat(ring.nodes()).isEqualTo(all);
            assertThat(ring.caughtUpTo()).isEqualTo(99_000);
        }
    }

    @Test
    void timeWaitsWhileANodeSeesARingThatIsNotKnown() {
        Ring ring = new Ring();
        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of()));

        ring.take(new Heartbeat(A, 101_000, 100_000, Set.of(B)).withoutPeers());

        assertThat(ring.caughtUpTo()).isZero();
    }

    @Test
    void aNodeThatOnePeerNamesStaysWhileAnotherHasYetToLearnOfIt() {
        UUID c = new UUID(0, 3);
        Ring ring = new Ring();

        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B, c)));
        ring.take(new Heartbeat(B, 100_100, 99_000, Set.of(A)));

        assertThat(ring.running()).containsOnly(A, B, c);
    }

    @Test
    void aTableIsIdleOnlyIfEveryNodeSaysSoForTheWholeTime() {
        TableName busy = new TableName("k", "busy");
        TableName idle = new TableName("k", "idle");
        Ring ring = new Ring();
        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B), Set.of(), RecentWrites.of(95_000, Set.of(busy)), null));
        assertThat(ring.written().isIdleSince(idle, 99_000)).isFalse();

        ring.take(new Heartbeat(B, 100_000, 99_000, Set.of(A), Set.of(), RecentWrites.of(97_000, Set.of()), null));

        Progress sent = new Progress(1, 2, ring.written());
        RecentWrites written = ((Progress) ControlRecord.parse(sent.key().getBytes(UTF_8), sent.value())
                        .orElseThrow())
                .written();
        assertThat(written.isIdleSince(idle, 97_000)).isTrue();
        assertThat(written.isIdleSince(idle, 96_999)).isFalse();
        assertThat(written.isIdleSince(busy, 99_000)).isFalse();
    }

    @Test
    void aNodeThatIsCutOffAndHeardFirstLeavesNoOtherOut() {
        Ring ring = new Ring();

        ring.take(new Heartbeat(A, 100_000, 99_000, Set.of(B), Set.of(B), RecentWrites.UNKNOWN, null));
        assertThat(ring.caughtUpTo()).isZero();

        ring.take(new Heartbeat(A, 105_000, 104_000, Set.of(B), Set.of(B), RecentWrites.UNKNOWN, null));
        assertThat(ring.caughtUpTo()).isEqualTo(104_000);
    }
}
