package io.tailrace.sink.common.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Events;
import java.util.Set;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class SinkEventReaderTest {
    private final SinkEventReader reader = new SinkEventReader();

    @Test
    void aMaskedKeyColumnIsRefusedSinceTheAddressWouldShowIt() {
        SinkRecord row =
                Events.unwrapped(new Events("k", "t").key("email", "text").upsert(1, "ada@example.com"), false);
        SinkEventReader masking = new SinkEventReader(Set.of("escaped0"));
        assertThat(masking.read(row).isDelete()).isFalse();

        ((Struct) row.value()).put("escaped0", "");

        assertThatThrownBy(() -> masking.read(row))
                .hasMessageContainingAll("email", "cannot be masked")
                .hasMessageNotContaining("ada");
    }

    @Test
    void nansWithOtherBitsAreOtherPartitionsAndTheSameClusteringKey() {
        Events events = new Events("k", "t").key("p", "double").key("c", "double");
        double other = Double.longBitsToDouble(0xfff8000000000000L);

        SinkEvent event = reader.read(events.upsert(1, other, other));

        assertThat(event.keyParts()).containsExactly("NaN-fff8000000000000", "NaN");
        assertThat(event.identity())
                .isNotEqualTo(reader.read(events.upsert(1, Double.NaN, other)).identity());
        assertThat(reader.read(events.upsert(1, Double.NaN, other)).keyParts()).containsExactly("NaN", "NaN");
    }
}
