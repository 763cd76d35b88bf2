package io.tailrace.scylla.offsets;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.scylla.config.TaskShare;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/**
 * One task's checkpoints. Connect stores an offset only with a record, so each goes out on a tombstone for the control
 * topic, which no reader heeds and compaction removes. Connect commits them only now and then, so the latest are kept here.
 */
public final class CheckpointStore {
    private static final byte[] KEY = "checkpoint".getBytes(UTF_8);

    private final OffsetStorageReader committed;
    private final TaskShare share;
    private final String topic;
    private final Map<TableName, Map<Integer, SliceCheckpoint>> latest = new HashMap<>();
    private final List<SourceRecord> unsent = new ArrayList<>();

    public CheckpointStore(OffsetStorageReader committed, TaskShare share, TopicNames names) {
        this.committed = committed;
        this.share = share;
        this.topic = names.control();
    }

    /** By slice. */
    public Map<Integer, SliceCheckpoint> of(TableName table) {
        return latest.computeIfAbsent(table, this::read);
    }

    private Map<Integer, SliceCheckpoint> read(TableName table) {
        Map<Map<String, Object>, Map<String, Object>> found = committed.offsets(share.slices().stream()
                .map(slice -> StoredOffset.partition(table, slice))
                .toList());
        Map<Integer, SliceCheckpoint> checkpoints = new HashMap<>();
        for (int slice : share.slices()) {
            Map<String, Object> offset = found.get(StoredOffset.partition(table, slice));
            if (offset != null) {
                checkpoints.put(slice, StoredOffset.read(offset));
            }
        }
        return checkpoints;
    }

    /** Null deletes it. Kafka must have acknowledged all that the checkpoint covers. */
    public void store(TableName table, int slice, @Nullable SliceCheckpoint checkpoint) {
        of(table).compute(slice, (index, old) -> checkpoint);
        Map<String, Object> offset = checkpoint == null ? null : StoredOffset.of(checkpoint);
        Schema bytes = Schema.OPTIONAL_BYTES_SCHEMA;
        unsent.add(new SourceRecord(StoredOffset.partition(table, slice), offset, topic, 0, bytes, KEY, bytes, null));
    }

    /** What Connect has yet to be given. */
    public List<SourceRecord> drain() {
        List<SourceRecord> records = List.copyOf(unsent);
        unsent.clear();
        return records;
    }
}
