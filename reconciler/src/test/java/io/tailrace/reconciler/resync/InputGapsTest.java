package io.tailrace.reconciler.resync;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.reconciler.merge.Rig;
import io.tailrace.reconciler.store.Store;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InputGapsTest {
    private static final String TOPIC = "cdc.k.t";
    private static final Uuid FIRST = new Uuid(1, 1);
    private static final Uuid SECOND = new Uuid(2, 2);

    private final Store store = new Rig();

    private InputGaps restart(Uuid id, Long position) {
        InputGaps gaps = new InputGaps(store);
        gaps.open(TOPIC, id, 0, position);
        return gaps;
    }

    @BeforeEach
    void seeTheTopicEmpty() {
        restart(FIRST, null).save();
    }

    @Test
    void theSameTopicHasLostNothing() {
        assertThat(restart(FIRST, null).takeExpired()).isEmpty();
    }

    @Test
    void anotherTopicIsALossUntilThatIsHealedThoughNoOffsetShowsIt() {
        restart(SECOND, null).save();
        assertThat(restart(SECOND, null).takeExpired()).contains(TOPIC);
        assertThat(restart(SECOND, null).takeExpired()).isEmpty();
    }

    @Test
    void aRetiredTablesNextTopicIsItsFirst() {
        InputGaps gaps = restart(FIRST, null);
        assertThat(gaps.isGapBefore(TOPIC, 0)).isFalse();
        gaps.save();
        gaps.forget(TOPIC);
        gaps.open(TOPIC, SECOND, 0, null);
        assertThat(gaps.takeExpired()).isEmpty();
        assertThat(gaps.isGapBefore(TOPIC, 0)).isFalse();
    }
}
