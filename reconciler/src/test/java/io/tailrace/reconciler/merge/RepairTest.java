package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static io.tailrace.reconciler.merge.Writes.deleteRange;
import static io.tailrace.reconciler.merge.Writes.key;
import static io.tailrace.reconciler.merge.Writes.live;
import static io.tailrace.reconciler.merge.Writes.setStatic;
import static io.tailrace.reconciler.merge.Writes.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The rig asserts that each key's events stay one chain. */
class RepairTest {
    private final Rig rig = new Rig();

    private static RowImage row(int p, Integer c) {
        return new RowImage(key(p), c == null ? null : List.of(ByteString.ofInt(c)), Map.of());
    }

    private void repair(RowImage... keys) {
        new ControlRecord.Repair(TABLE.name(), TABLE.id(), List.of(keys))
                .records(new TopicNames("cdc"), 4).stream()
                        .flatMap(record -> ControlRecord.parse(record.key(), record.value()).stream())
                        .forEach(request -> rig.merger.repair((ControlRecord.Repair) request));
    }

    @Test
    void repeatsRowsThatAreThereAndDisownsTheOthers() {
        rig.apply(
                TABLE,
                setStatic(1, live(1, 9)),
                update(1, 1, "v", live(1, 1)),
                update(1, 2, "v", live(1, 1)),
                deleteRange(1, 2, 2, 2),
                setStatic(2, live(1, 9)));
        rig.events.clear();

        repair(row(1, 1), row(1, 2), row(1, null), row(2, null), row(3, 1));

        assertThat(rig.events)
                .allMatch(
                        event -> event.cause() == Cause.REPAIR && event.after().equals(event.before()))
                .extracting(event -> event.after().keyOnly())
                .containsExactlyInAnyOrder(row(1, 1), row(2, null));
        assertThat(rig.tombstones).containsExactlyInAnyOrder(row(1, 2), row(1, null), row(3, 1));
    }

    @Test
    void leavesNothingThatCouldHideALaterWriteWithAnOldTimestamp() {
        rig.apply(TABLE, update(1, 1, "v", live(5, 1)));
        int entries = rig.dataEntries();

        repair(row(1, 1), row(1, 2));
        assertThat(rig.dataEntries()).isEqualTo(entries);
        rig.apply(TABLE, update(1, 1, "v", live(6, 2)), update(1, 2, "v", live(1, 3)));

        assertThat(rig.shown.values())
                .extracting(row -> row.values().get("v"))
                .containsExactlyInAnyOrder(ByteString.ofInt(2), ByteString.ofInt(3));
    }

    @Test
    void refusesWhatIsNoKeyAndWhatIsMeantForAnotherTable() {
        rig.apply(TABLE, update(1, 1, "v", live(5, 1)));

        assertThatThrownBy(() -> repair(new RowImage(key(1), List.of(ByteString.utf8("x")), Map.of())))
                .isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> repair(new RowImage(key(1), List.of(), Map.of())))
                .isInstanceOf(Refusal.class);
        assertThatThrownBy(() ->
                        rig.merger.repair(new ControlRecord.Repair(TABLE.name(), new UUID(9, 9), List.of(row(1, 2)))))
                .isInstanceOf(Refusal.class);
        assertThat(rig.tombstones).isEmpty();
    }
}
