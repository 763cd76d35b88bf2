package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static io.tailrace.reconciler.merge.Writes.deletePartition;
import static io.tailrace.reconciler.merge.Writes.live;
import static io.tailrace.reconciler.merge.Writes.setStatic;
import static io.tailrace.reconciler.merge.Writes.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.events.RowImage;
import io.tailrace.reconciler.store.EmitState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Whatever cannot be published, sinks never hold a row that did not exist. The rig checks each key's chain. */
class UnsentRowsTest {
    private final Rig rig = new Rig();

    private static Cell large(long timestamp, int bytes) {
        return Cell.live(timestamp, ByteString.wrap(new byte[bytes]));
    }

    private long count(EmitState.Status status) {
        return rig.task.unsent().count(rig.task.tables().shown(TABLE.name()), status);
    }

    private List<String> causes() {
        return rig.events.stream().map(event -> event.cause().label()).toList();
    }

    @Test
    void aRefusedEventWaitsAndTakesInLaterChanges() {
        rig.apply(TABLE, update(1, 1, "v", live(1, 1)), update(2, 1, "v", live(1, 1)));
        rig.refusing = true;
        rig.apply(TABLE, update(1, 1, "v", live(2, 2)), deletePartition(2, 2), update(3, 1, "v", live(1, 1)));
        rig.restart();
        rig.pass(2);
        assertThat(count(EmitState.Status.WAITING)).isEqualTo(3);

        rig.refusing = false;
        rig.apply(TABLE, update(1, 1, "w", live(3, 3)));
        assertThat(rig.events.get(2).after().values())
                .isEqualTo(Map.of("v", ByteString.ofInt(2), "w", ByteString.ofInt(3)));
        rig.pass(2);
        assertThat(rig.shown.values()).extracting(RowImage::key).containsOnly(Writes.key(1), Writes.key(3));
        assertThat(count(EmitState.Status.WAITING)).isZero();
    }

    @Test
    void aRowThatOutgrowsItsEventIsWithdrawnUntilItShrinks() {
        rig.apply(
                TABLE, update(1, 1, "v", large(1, 2000)), update(1, 1, "w", large(2, 2000)), setStatic(1, live(3, 3)));
        assertThat(rig.shown).isEmpty();
        assertThat(count(EmitState.Status.WITHHELD)).isOne();

        rig.apply(TABLE, update(1, 1, "v", live(4, 4)));
        assertThat(causes()).containsExactly("write", "withheld", "write");
        assertThat(rig.events.get(2).after().values()).containsOnlyKeys("s", "v", "w");
        assertThat(count(EmitState.Status.WITHHELD)).isZero();
    }

    @Test
    void aRaisedLimitBringsItBackWithNoWrite() {
        rig.apply(TABLE, update(1, 1, "v", large(1, 4000)));
        rig.pass(1);
        assertThat(rig.events).isEmpty();
        rig.maxRowBytes = 5000;
        rig.restart();
        rig.pass(0);
        assertThat(rig.shown).hasSize(1);
    }

    @Test
    void aRowThatOutgrowsTheStateStaysAwayUntilTheValueThatWasShedIsReplaced() {
        rig.apply(
                TABLE,
                update(1, 1, "v", large(5, 20_000)),
                update(1, 1, "w", live(6, 1)),
                update(1, 1, "v", live(4, 1)));
        assertThat(rig.state.values()).allMatch(value -> value.length < rig.maxValueBytes);
        assertThat(rig.events).isEmpty();
        assertThat(rig.task.limit().takeRaised(TABLE.name())).isFalse();

        rig.apply(TABLE, update(1, 1, "v", live(7, 7)));
        assertThat(rig.events.get(0).after().values())
                .isEqualTo(Map.of("v", ByteString.ofInt(7), "w", ByteString.ofInt(1)));
        rig.maxValueBytes *= 2;
        rig.restart();
        assertThat(rig.task.limit().takeRaised(TABLE.name())).isTrue();
    }

    @Test
    void aStaticValueThatWasShedWithdrawsEveryRowUntilItExpires() {
        rig.apply(TABLE, update(1, 1, "v", live(1, 1)), update(1, 2, "v", live(1, 1)), setStatic(1, live(1, 1)));
        rig.apply(TABLE, setStatic(1, new Cell(5, 10, Rig.START + 10, ByteString.wrap(new byte[20_000]))));
        assertThat(rig.shown).isEmpty();
        rig.pass(10);
        assertThat(rig.shown.values())
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.values()).containsOnlyKeys("v"));
    }

    @Test
    void aRowThatIsWithheldCanBeDeletedAndLeavesNothing() {
        rig.apply(TABLE, update(1, 1, "v", large(5, 4000)), deletePartition(1, 6));
        rig.pass(2 * Rig.HORIZON.toSeconds());
        assertThat(rig.events).isEmpty();
        assertThat(rig.dataEntries()).isZero();
    }
}
