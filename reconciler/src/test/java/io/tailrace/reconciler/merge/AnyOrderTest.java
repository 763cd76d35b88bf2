package io.tailrace.reconciler.merge;

import static io.tailrace.reconciler.merge.Writes.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.events.RowImage;
import io.tailrace.reconciler.store.StoredTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * <b>Convergent:</b> pages, sweeps, timers and restarts give what the plain merge of all changes gives. That the plain
 * merge is Cassandra's is for the differential test on real servers to show.
 */
class AnyOrderTest {
    @Property(seed = "1", tries = 400)
    void fewRowsAndManyTies(@ForAll long seed) {
        check(new Random(seed), 4, 6, 30, false);
    }

    @Property(seed = "2", tries = 15)
    void manyRowsAndManyRanges(@ForAll long seed) {
        check(new Random(seed), 600, 1000, 1500, false);
    }

    @Property(seed = "3", tries = 400)
    void eventsThatAreRefusedForAWhile(@ForAll long seed) {
        check(new Random(seed), 4, 6, 30, true);
    }

    private static void check(Random random, int rows, int timestamps, int count, boolean refusals) {
        List<Change> changes = Stream.generate(() -> change(random, rows, timestamps))
                .limit(count)
                .toList();
        List<Change> delivered = new ArrayList<>(changes);
        delivered.addAll(changes.subList(0, count / 2));
        Collections.shuffle(delivered, random);

        Rig rig = new Rig();
        rig.millisPerEvent = 11;
        rig.handsOver = refusals;
        for (Change change : delivered) {
            rig.refusing ^= refusals && random.nextInt(5) == 0;
            rig.apply(TABLE, change);
            if (random.nextInt(20) == 0) {
                rig.restart();
            } else if (random.nextInt(5) == 0) {
                rig.millis += random.nextInt(40_000 / count * 10);
                rig.heartbeat();
                rig.work(Duration.ofMillis(20));
            }
        }
        rig.millisPerEvent = 0;
        rig.refusing = false;
        for (long seconds : new long[] {refusals ? 2 : 0, 30, 200, 5000}) {
            rig.pass(seconds);
            assertThat(rig.shown).isEqualTo(select(changes, rows, rig.millis / 1000));
        }

        rig.apply(TABLE, Writes.deletePartition(0, timestamps), Writes.deletePartition(1, timestamps));
        rig.pass(0);
        rig.pass(20_000);
        assertThat(rig.shown).isEmpty();
        assertThat(rig.dataEntries()).as("what is left after the horizon").isZero();
    }

    static Change change(Random random, int rows, int timestamps) {
        int p = random.nextInt(2);
        int c = random.nextInt(rows);
        long timestamp = random.nextInt(timestamps);
        Cell cell = switch (random.nextInt(5)) {
            case 0 -> Cell.tombstone(timestamp, Rig.START);
            case 1 -> Writes.expiring(timestamp, 1 + random.nextInt(150), random.nextInt(3));
            default -> Writes.live(timestamp, random.nextInt(3));
        };
        Deletion deletion = new Deletion(timestamp, Rig.START);
        List<ByteString> clustering = List.of(ByteString.ofInt(c));
        boolean rare = random.nextInt(rows) < 10;
        return switch (random.nextInt(10)) {
            case 0 -> rare ? Writes.deletePartition(p, timestamp / 2) : Writes.update(p, c, "v", cell);
            case 1, 2, 3 ->
                new Change.RangeDeletion(
                        Writes.key(p),
                        Writes.bound(rare && random.nextBoolean() ? null : c, random.nextBoolean()),
                        Writes.bound(rare && random.nextBoolean() ? null : c + random.nextInt(4), random.nextBoolean()),
                        deletion);
            case 4 -> rare ? Writes.setStatic(p, cell) : Writes.update(p, c, "w", cell);
            case 5 -> new Change.RowChange(Writes.key(p), clustering, new Row(null, deletion, Map.of()), Row.EMPTY);
            case 6 ->
                new Change.RowChange(
                        Writes.key(p), clustering, Writes.cells("v", cell), rare ? Writes.cells("s", cell) : Row.EMPTY);
            default -> Writes.update(p, c, random.nextBoolean() ? "v" : "w", cell);
        };
    }

    static Map<List<Object>, RowImage> select(List<Change> changes, int rows, long now) {
        StoredTable table = new StoredTable(0, StoredTable.Role.LIVE, 1, TABLE);
        Map<List<Object>, RowImage> result = new HashMap<>();
        for (PartitionKey key : List.of(Writes.key(0), Writes.key(1))) {
            List<Change> own =
                    changes.stream().filter(change -> change.key().equals(key)).toList();
            Map<String, ByteString> statics = table.values(merged(own, null), now);
            List<RowImage> images = new ArrayList<>();
            for (int c = 0; c < rows; c++) {
                Map<String, ByteString> values = table.values(merged(own, c), now);
                if (!values.isEmpty()) {
                    values.putAll(statics);
                    images.add(new RowImage(key, List.of(ByteString.ofInt(c)), values));
                }
            }
            if (images.isEmpty() && !statics.isEmpty()) {
                images.add(new RowImage(key, null, statics));
            }
            images.forEach(image -> result.put(Rig.keyOf(image), image));
        }
        return result;
    }

    /** The row at c, or the static cells if c is null. */
    private static Row merged(List<Change> changes, Integer c) {
        Row row = Row.EMPTY;
        for (Change change : changes) {
            if (change instanceof Change.PartitionDeletion partition) {
                row = row.merge(new Row(null, partition.deletion(), Map.of()));
            } else if (change instanceof Change.RangeDeletion range
                    && c != null
                    && passes(range.start(), c, 1)
                    && passes(range.end(), c, -1)) {
                row = row.merge(new Row(null, range.deletion(), Map.of()));
            } else if (change instanceof Change.RowChange write
                    && (c == null || List.of(ByteString.ofInt(c)).equals(write.clustering()))) {
                row = row.merge(c == null ? write.statics() : write.row());
            }
        }
        return row;
    }

    private static boolean passes(Change.Bound bound, int c, int direction) {
        return bound.prefix().isEmpty()
                || (c - bound.prefix().get(0).buffer().getInt()) * direction >= (bound.inclusive() ? 0 : 1);
    }
}
