package io.tailrace.reconciler.resync;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.pipeline.control.Ring;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeparturesTest {
    private static final UUID STAYS = new UUID(0, 1);
    private static final UUID LEAVES = new UUID(0, 2);
    private static final NodeFacts FACTS = new NodeFacts("", 0, 0, 0, 0, true, true, true, 0, 0);

    private final Ring ring = new Ring();
    private final Departures departures = new Departures();
    private NodeFacts facts = FACTS;
    private long now = 1_000_000;

    private void hear(UUID node, long lag, UUID... peers) {
        now += 250;
        Heartbeat beat = new Heartbeat(node, now, now - lag, Set.of(peers), Set.of(), RecentWrites.UNKNOWN, facts);
        ring.take(beat);
        departures.hear(beat, ring);
    }

    private Optional<UUID> lost() {
        return departures.lost(Set.of(STAYS, LEAVES), Set.of(STAYS));
    }

    @ParameterizedTest
    @CsvSource({"100, false", "60000, true"})
    void aNodeThatSpeaksAfterItsDecommissionIsLostOnlyIfItsAgentLagged(long lag, boolean isLost) {
        hear(STAYS, 0, LEAVES);
        hear(LEAVES, lag, STAYS);
        hear(STAYS, 0);
        hear(LEAVES, lag, STAYS);

        assertThat(lost().isPresent()).isEqualTo(isLost);
    }

    @Test
    void aNodeThatFellSilentAsAMemberIsLost() {
        // When it joined, it spoke before the other named it.
        hear(STAYS, 0);
        hear(LEAVES, 0, STAYS);
        hear(STAYS, 0, LEAVES);
        hear(LEAVES, 0, STAYS);
        hear(STAYS, 0);

        assertThat(lost()).contains(LEAVES);
    }

    @Test
    void aLoneNodeThatAnotherFollowsIsLost() {
        hear(LEAVES, 0);
        now += 60_000;
        hear(STAYS, 0);

        assertThat(lost()).contains(LEAVES);
    }

    @Test
    void aTaskOfTheScyllaSourceIsNeverLost() {
        facts = null;
        hear(LEAVES, 0, STAYS);
        hear(STAYS, 0);

        assertThat(lost()).isEmpty();
    }
}
