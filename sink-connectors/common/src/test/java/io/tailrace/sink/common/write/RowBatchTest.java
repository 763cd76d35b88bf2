package io.tailrace.sink.common.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.contract.Events;
import org.junit.jupiter.api.Test;

class RowBatchTest {
    @Test
    void theDeleteOfAnEarlierTablesRowDoesNotSwallowARowWhoseKeyPrintsAlike() {
        SinkEventReader reader = new SinkEventReader();
        RowBatch batch = new RowBatch(false);

        batch.add(reader.read(new Events("k", "t").key("id", "bigint").upsert(1, 1L)));
        batch.add(reader.read(new Events("k", "t").key("id", "int").tombstone(2, 1)));

        assertThat(batch.writes(10))
                .extracting(write -> write.get(0).isDelete())
                .containsExactly(false, true);
    }

    @Test
    void aRowsEventsStayInOrderWhenItsKeyChangesTypeAndBack() {
        SinkEventReader reader = new SinkEventReader();
        RowBatch batch = new RowBatch(false);

        batch.add(reader.read(new Events("k", "t").key("id", "int").upsert(1, 1)));
        batch.add(reader.read(new Events("k", "t").key("id", "bigint").tombstone(2, 1L)));
        batch.add(reader.read(new Events("k", "t").key("id", "int").upsert(3, 1)));

        assertThat(batch.writes(10)).extracting(write -> write.get(0).version()).containsExactly(1L, 2L, 3L);
    }
}
