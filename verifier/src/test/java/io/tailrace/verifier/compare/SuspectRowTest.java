package io.tailrace.verifier.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.RowImage;
import io.tailrace.verifier.result.Difference;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which rows are blamed, by what was seen of them. */
class SuspectRowTest {
    private static final RowImage KEY =
            new RowImage(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), Map.of());
    private static final Difference MISSING = new Difference(Difference.Kind.MISSING, List.of(), "");

    private final SuspectRow suspect = new SuspectRow(KEY);

    private static RowImage row(int hot, int cold) {
        return new RowImage(KEY.key(), List.of(), Map.of("hot", ByteString.ofInt(hot), "cold", ByteString.ofInt(cold)));
    }

    private static Difference in(String... columns) {
        return new Difference(Difference.Kind.DIFFERENT, List.of(columns), "");
    }

    private void lookAfter(RowImage inSource, RowImage... events) {
        suspect.beginWait();
        Stream.of(events).forEach(suspect::seenInEvent);
        suspect.seenInSource(inSource);
    }

    @Test
    void aRowAtRestIsBlamedAtTheSecondLook() {
        suspect.seenInSource(row(1, 1));
        assertThat(suspect.isWorthAnotherLook()).isTrue();
        lookAfter(row(1, 1));

        assertThat(suspect.isWorthAnotherLook()).isFalse();
        assertThat(suspect.certainPartOf(in("hot"), false)).contains(in("hot"));
    }

    @Test
    void aValueThatLeavesAndComesBackBetweenLooksIsNotBlamedButASteadyOneIs() {
        suspect.seenInSource(row(1, 1));
        while (suspect.isWorthAnotherLook()) {
            lookAfter(row(1, 1), row(1, 7), row(2, 7));
        }

        assertThat(suspect.certainPartOf(in("hot"), false)).isEmpty();
        assertThat(suspect.certainPartOf(in("hot", "cold"), false)).contains(in("cold"));
    }

    @Test
    void aRowThatIsDeletedAndWrittenAgainIsNotBlamed() {
        suspect.seenInSource(row(1, 1));
        while (suspect.isWorthAnotherLook()) {
            lookAfter(row(1, 1), row(1, 1), null);
        }

        assertThat(suspect.certainPartOf(MISSING, false)).isEmpty();
    }

    @Test
    void anEventDuringALookAlsoCountsForTheNextWait() {
        suspect.seenInSource(row(1, 1));
        lookAfter(row(1, 1));
        suspect.seenInEvent(row(2, 1));
        lookAfter(row(1, 1));

        assertThat(suspect.isWorthAnotherLook()).isTrue();
    }

    @Test
    void aRowThatKeepsChangingWithoutAnyEventIsBlamed() {
        suspect.seenInSource(row(0, 1));
        for (int value = 1; suspect.isWorthAnotherLook(); value++) {
            lookAfter(row(value, 1));
        }

        assertThat(suspect.certainPartOf(in("hot"), false)).contains(in("hot"));
    }

    @Test
    void aResyncIsForRowsThatTheReconcilerHasWrong() {
        suspect.seenInSource(row(1, 1));
        assertThat(suspect.isWrongInReconciler()).isFalse();
        suspect.seenRepeated(row(1, 1));
        assertThat(suspect.isWrongInReconciler()).isFalse();
        suspect.seenRepeated(null);
        assertThat(suspect.isWrongInReconciler()).isTrue();
    }
}
