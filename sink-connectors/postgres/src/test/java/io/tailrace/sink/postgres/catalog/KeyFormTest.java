package io.tailrace.sink.postgres.catalog;

import static io.tailrace.sink.contract.Cql.type;
import static io.tailrace.sink.contract.Cql.udt;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.contract.Events;
import java.math.BigDecimal;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class KeyFormTest {
    /** Layouts and the names of archives hold it. */
    @Test
    void theSignatureNeverChanges() {
        assertThat(signature(events().key("a", "int").key("b", "text").tombstone(1, 1, "b")))
                .isEqualTo("51516bdc");
    }

    @Test
    void itOutlastsRenamesAndNewFieldsButTellsTypesThatPostgresDoesNot() {
        assertThat(signature(events().key("a", udt(type("int")), 1).tombstone(1, List.of(1))))
                .isEqualTo(signature(
                        events().key("b", udt(type("int"), type("text")), 2).upsert(1, List.of(1))));
        assertThat(signature(events().key("a", "varint").tombstone(1, BigDecimal.ONE)))
                .isNotEqualTo(signature(events().key("a", "decimal").tombstone(1, BigDecimal.ONE)));
    }

    private static Events events() {
        return new Events("ks", "t");
    }

    private static String signature(SinkRecord record) {
        return KeySignatures.of(new SinkEventReader().read(record).shape());
    }
}
