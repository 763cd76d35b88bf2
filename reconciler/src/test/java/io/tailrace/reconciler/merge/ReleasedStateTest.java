package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static io.tailrace.reconciler.merge.Writes.deletePartition;
import static io.tailrace.reconciler.merge.Writes.deleteRange;
import static io.tailrace.reconciler.merge.Writes.expiring;
import static io.tailrace.reconciler.merge.Writes.live;
import static io.tailrace.reconciler.merge.Writes.setStatic;
import static io.tailrace.reconciler.merge.Writes.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoreMeta;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The store of the first release opens whole. Its sample holds a key and a value a line. It is never written again: a new
 * format gets a new one, from {@code -Dsample=RELEASE}.
 */
class ReleasedStateTest {
    private static final Path SAMPLES = Path.of("src/test/resources/samples");
    private static final HexFormat HEX = HexFormat.of();

    /** Leaves rows, a static column, each kind of tombstone, timers, and a resync that is under way. */
    private static Rig past() {
        Rig rig = new Rig();
        rig.apply(
                TABLE,
                update(1, 1, "v", live(5, 1)),
                update(1, 2, "w", expiring(5, 10, 2)),
                setStatic(1, live(5, 3)),
                deleteRange(1, 5, 9, 7),
                deletePartition(2, 7),
                setStatic(3, live(5, 4)));
        rig.apply(TABLE, 2, update(1, 1, "v", live(5, 1)));
        rig.pass(0);
        return rig;
    }

    private static List<RowEvent> future(Rig rig) {
        rig.events.clear();
        rig.handsOver = true;
        // The resync would hold the time still.
        rig.task.times().advance(TABLE.name(), rig.millis + 10_000);
        rig.pass(10);
        rig.apply(TABLE, 2, update(1, 1, "w", live(6, 9)));
        rig.promote();
        rig.settle();
        return rig.events;
    }

    private static Rig released() throws IOException {
        Rig rig = past();
        if (System.getProperty("sample") != null) {
            Files.write(
                    Files.createDirectories(SAMPLES).resolve(System.getProperty("sample") + ".txt"),
                    rig.state.entrySet().stream()
                            .map(entry -> HEX.formatHex(entry.getKey().array()) + "=" + HEX.formatHex(entry.getValue()))
                            .toList());
        }
        rig.state.clear();
        for (String line : Files.readAllLines(SAMPLES.resolve("0.1.0.txt"))) {
            String[] entry = line.split("=", 2);
            rig.state.put(ByteString.wrap(HEX.parseHex(entry[0])), HEX.parseHex(entry[1]));
        }
        rig.restart();
        return rig;
    }

    @Test
    void goesOnAsIfItHadJustBeenWritten() throws IOException {
        assertThat(future(released()))
                .isEqualTo(future(past()))
                .extracting(RowEvent::cause)
                .contains(Cause.TTL, Cause.SNAPSHOT);
    }

    @Test
    void itsTombstonesStillHideOlderWrites() throws IOException {
        Rig rig = released();
        rig.events.clear();
        rig.apply(TABLE, update(1, 6, "v", live(6, 1)), update(2, 1, "v", live(6, 1)), update(1, 1, "v", live(4, 0)));

        assertThat(rig.events).isEmpty();
    }

    @Test
    void itsTimersMoveAndOneThatIsCancelledFirstDoesNot() throws IOException {
        Rig rig = released();
        rig.handsOver = true;
        rig.task.meta().claim();
        rig.apply(TABLE, 2, deletePartition(1, 9));
        rig.promote();
        rig.settle();
        rig.pass(2 * Rig.HORIZON.toSeconds());
        assertThat(rig.dataEntries()).isZero();
        assertThat(rig.get(StoreKeys.META).getInt()).isEqualTo(StoreMeta.FORMAT);
    }

    @Test
    void aLaterFormatIsRefusedByName() throws IOException {
        Rig rig = released();
        rig.state.get(StoreKeys.META)[3] = 99;

        assertThatThrownBy(rig::restart).isInstanceOf(SetupException.class).hasMessageContaining("format 99");
    }
}
