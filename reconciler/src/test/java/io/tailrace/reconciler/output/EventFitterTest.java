package io.tailrace.reconciler.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.reconciler.merge.Writes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventFitterTest {
    private final List<RowEvent> written = new ArrayList<>();

    private static RowImage row(int large, int small) {
        return new RowImage(
                Writes.key(1),
                List.of(),
                Map.of("large", ByteString.wrap(new byte[large]), "small", ByteString.wrap(new byte[small])));
    }

    /** An event takes the bytes of its values, and a value of 13 bytes fits no type. */
    private RowEvent fit(RowImage before, RowImage after, int topicBytes) {
        Function<RowEvent, EncodedRecord> writer = event -> {
            if (sizes(event).anyMatch(size -> size == 13)) {
                throw new IllegalArgumentException();
            }
            written.add(event);
            return new EncodedRecord(new byte[0], new byte[sizes(event).sum()]);
        };
        EncodedRecord encoded =
                new EventFitter(writer, 100, topicBytes).encode(new RowEvent(before, after, Cause.WRITE, 0));
        return encoded == null
                ? null
                : written.stream()
                        .filter(event -> sizes(event).sum() == encoded.size())
                        .findFirst()
                        .orElseThrow();
    }

    private static IntStream sizes(RowEvent event) {
        return Stream.of(event.before(), event.after())
                .filter(Objects::nonNull)
                .flatMap(image -> image.values().values().stream())
                .mapToInt(ByteString::size);
    }

    @Test
    void anUpdateOfTheLargestRowHoldsItTwice() {
        assertThat(fit(row(95, 5), row(95, 5), 200).before()).isEqualTo(row(95, 5));
    }

    @Test
    void inATopicWithLessRoomTheLargestValuesOfBeforeGiveWay() {
        RowEvent event = fit(row(90, 5), row(90, 4), 100);
        assertThat(event.before().values()).containsOnlyKeys("small");
        assertThat(event.after()).isEqualTo(row(90, 4));
    }

    @Test
    void aRowFromUnderAHigherLimitOrAnotherTypeCanBeDeleted() {
        assertThat(fit(row(500, 5), null, 200).before().values()).containsOnlyKeys("small");
        assertThat(fit(row(13, 5), null, 200).before().values()).isEmpty();
    }

    @Test
    void aRowThatIsTooLargeOrMisfitsHasNoEvent() {
        assertThat(fit(null, row(96, 5), 200)).isNull();
        assertThat(fit(row(1, 1), row(96, 5), 200)).isNull();
        assertThat(fit(row(1, 1), row(13, 5), 200)).isNull();
    }
}
