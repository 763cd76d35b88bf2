package io.tailrace.sink.common.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Date;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class CanonicalJsonTest {
    @Property(seed = "1", tries = 2000)
    @SuppressWarnings("JavaUtilDate") // Connect's timestamps are of this class.
    void aTimestampIsSpeltAsTheJdkSpellsAnInstant(
            @ForAll long number, @ForAll @IntRange(max = 40) int smaller, @ForAll @IntRange(max = 2) int unit) {
        long step = List.of(1L, 1000L, 60_000L).get(unit);
        long millis = (number >> smaller) / step * step;

        assertThat(CanonicalJson.scalar(ValueType.TIMESTAMP, new Date(millis)))
                .isEqualTo(Instant.ofEpochMilli(millis).toString());
    }
}
