package io.tailrace.sink.common.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.contract.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class NewRowPredictorTest {
    private static final Events EVENTS = new Events("k", "t").key("p", "int");

    private final NewRowPredictor newRows = new NewRowPredictor();

    @Test
    void eachLostBetDoublesTheWaitAndOneThatIsWonEndsIt() {
        List<SinkEvent> inserts = batch(100);
        List<Integer> bets = new ArrayList<>();
        for (int batch = 0; batch < 17; batch++) {
            if (newRows.areLikely(inserts)) {
                bets.add(batch);
                newRows.settle(batch > 10);
            }
        }

        assertThat(bets).containsExactly(0, 2, 6, 14, 15, 16);
    }

    @Test
    void thereIsNoBetOnFewRowsOrOnAnyThatHasAPast() {
        assertThat(newRows.areLikely(batch(99))).isFalse();
        assertThat(newRows.areLikely(batch(100, EVENTS.tombstone(1, -1)))).isFalse();
        assertThat(newRows.areLikely(batch(100, EVENTS.update(1, List.of(-1), List.of(-1)))))
                .isFalse();
    }

    private static List<SinkEvent> batch(int inserts, SinkRecord... others) {
        return Stream.concat(IntStream.range(0, inserts).mapToObj(p -> EVENTS.upsert(1, p)), Stream.of(others))
                .map(new SinkEventReader()::read)
                .toList();
    }
}
