package io.tailrace.reconciler.output;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The stored side of {@link RowTopicRefiller}: which row topic one task has written each table to, and how far that has come. */
@SuppressWarnings("EnumOrdinal") // The order of Stage is part of the format.
final class RefillProgress {
    private static final ByteString TOPICS = ByteString.wrap(new byte[] {21});
    private static final ByteString REPORTS = ByteString.wrap(new byte[] {22});

    enum Stage {
        FILLING,
        /** Only in the first task, until the others have reported too. */
        REPORTED,
        WHOLE
    }

    /** @param topic zero if there was none to write to */
    record Filling(Uuid topic, Stage stage) {}

    private final Store store;
    private final int tasks;
    private final Map<TableName, Filling> cache = new HashMap<>();

    RefillProgress(Store store, int tasks) {
        this.store = store;
        this.tasks = tasks;
    }

    @Nullable
    Filling get(TableName table) {
        return cache.computeIfAbsent(table, unused -> {
            ByteBuffer in = store.get(StoreKeys.about(TOPICS, table));
            return in == null ? null : new Filling(new Uuid(in.getLong(), in.getLong()), Stage.values()[in.get()]);
        });
    }

    void put(TableName table, Uuid topic, Stage stage) {
        cache.put(table, new Filling(topic, stage));
        store.put(
                StoreKeys.about(TOPICS, table),
                new ByteSink()
                        .putFixed(topic.getMostSignificantBits(), Long.BYTES)
                        .putFixed(topic.getLeastSignificantBits(), Long.BYTES)
                        .put(stage.ordinal())
                        .toArray());
    }

    void report(TableName table, int task, String topicId) {
        store.put(reportKey(table, task), ByteString.utf8(topicId).array());
    }

    boolean haveAllReported(TableName table, Uuid topic) {
        ByteBuffer id = ByteString.utf8(topic.toString()).buffer();
        return IntStream.range(0, tasks).allMatch(task -> id.equals(store.get(reportKey(table, task))));
    }

    void forget(TableName table) {
        cache.remove(table);
        store.delete(StoreKeys.about(TOPICS, table));
        IntStream.range(0, tasks)
                .mapToObj(task -> reportKey(table, task))
                .filter(key -> store.get(key) != null)
                .forEach(store::delete);
    }

    private static ByteString reportKey(TableName table, int task) {
        return StoreKeys.join(StoreKeys.about(REPORTS, table), ByteString.ofInt(task));
    }
}
