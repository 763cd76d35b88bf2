package io.tailrace.core.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.Values;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TieRulesTest {
    private static final ByteString ONE = ByteString.ofInt(1);
    private static final ByteString MINUS_ONE = ByteString.ofInt(-1);

    @Test
    void eachCellBeatsAllBeforeIt() {
        List<Cell> rising = List.of(
                Cell.tombstone(4, 900),
                Cell.live(5, ONE),
                Cell.live(5, MINUS_ONE),
                new Cell(5, 20, 100, MINUS_ONE),
                new Cell(5, 10, 100, ONE),
                new Cell(5, 30, 101, ONE),
                Cell.tombstone(5, 50),
                Cell.tombstone(5, 51),
                Cell.live(6, ByteString.EMPTY));
        for (int i = 0; i < rising.size(); i++) {
            for (int j = 0; j < rising.size(); j++) {
                assertThat(rising.get(i).beats(rising.get(j)))
                        .as("%d against %d", i, j)
                        .isEqualTo(i > j);
            }
        }
    }

    @Test
    void aDeletionHidesItsOwnTimestampAndNoLaterOne() {
        Row row = new Row(
                Cell.live(5, ByteString.EMPTY), Deletion.NONE, Map.of("a", Cell.live(5, ONE), "b", Cell.live(6, ONE)));
        assertThat(row.under(new Deletion(5, 0)))
                .isEqualTo(new Row(null, Deletion.NONE, Map.of("b", Cell.live(6, ONE))));
    }

    @Test
    void aCellIsDeadInTheSecondOfItsExpiryAndStillHidesOlderOnes() {
        Cell merged = new Cell(5, 10, 100, ONE).merge(Cell.live(4, MINUS_ONE));
        assertThat(merged.read(NativeType.INT, 99)).isEqualTo(ONE);
        assertThat(merged.read(NativeType.INT, 100)).isNull();
    }

    @Test
    void aCounterSumsTheLatestCountOfEachShard() {
        Counter counter = shard("0a", 1, 5)
                .merge(shard("0b", 1, 10))
                .merge(shard("0a", 2, 3))
                .merge(shard("0a", 1, 5));
        assertThat(counter.read(NativeType.COUNTER, 0)).isEqualTo(ByteString.ofLong(13));
        assertThat(counter.merge(Counter.of(Cell.tombstone(-100, 1))).read(NativeType.COUNTER, 0))
                .isNull();
    }

    @Test
    void purgingKeepsWhatIsAliveOrDiedLater() {
        Row row = new Row(
                null,
                new Deletion(1, 100),
                Map.of("a", Cell.tombstone(5, 101), "b", Cell.live(5, ONE), "c", new Cell(5, 9, 100, ONE)));
        assertThat(row.filter(CellFilter.purging(100)))
                .isEqualTo(new Row(null, Deletion.NONE, Map.of("a", Cell.tombstone(5, 101), "b", Cell.live(5, ONE))));
    }

    private static Counter shard(String idByte, long clock, long count) {
        ByteSink context = new ByteSink()
                .put(Values.hex("00018000" + idByte.repeat(16)))
                .putFixed(clock, 8)
                .putFixed(count, 8);
        return Counter.of(Cell.live(clock, context.toByteString()));
    }
}
