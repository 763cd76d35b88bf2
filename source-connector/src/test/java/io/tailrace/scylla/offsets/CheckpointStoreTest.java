package io.tailrace.scylla.offsets;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.scylla.config.TaskShare;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.Test;

class CheckpointStoreTest {
    private static final TableName TABLE = new TableName("k", "t");
    private static final SliceCheckpoint COMMITTED =
            new SliceCheckpoint(new UUID(1, 2), new UUID(3, 4), 0, 1, 0, 10, false, 0, new GapMarks(0, 0, 0, false));

    private final CheckpointStore store = new CheckpointStore(
            new OffsetStorageReader() {
                @Override
                public <T> Map<String, Object> offset(Map<String, T> partition) {
                    return StoredOffset.of(COMMITTED);
                }

                @Override
                public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
                    return partitions.stream().collect(Collectors.toMap(partition -> partition, this::offset));
                }
            },
            new TaskShare("c", 0, 16),
            new TopicNames("p"));

    @Test
    void aRestartWithinTheTaskFindsWhatConnectHasYetToCommit() {
        assertThat(store.of(TABLE)).isEqualTo(Map.of(0, COMMITTED, 1, COMMITTED));

        store.store(TABLE, 0, COMMITTED.settledAt(20));
        store.store(TABLE, 1, null);

        assertThat(store.of(TABLE)).isEqualTo(Map.of(0, COMMITTED.settledAt(20)));
        List<SourceRecord> records = store.drain();
        assertThat(records).allMatch(record -> record.topic().equals("p-control") && record.value() == null);
        assertThat(records.get(0).sourceOffset()).isEqualTo(StoredOffset.of(COMMITTED.settledAt(20)));
        assertThat(records.get(1).sourceOffset()).isNull();
        assertThat(store.drain()).isEmpty();
    }
}
