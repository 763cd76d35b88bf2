package io.tailrace.reconciler.recovery;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;

/** A store on real files, driven as Streams does. */
public final class StoreRig {
    static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);

    public final Repairs repairs = new Repairs();
    public final CheckedStore store;
    Instant now = Instant.parse("2026-01-01T00:00:00Z");
    boolean isCommitted = true;

    private final StateStoreContext context;
    private RecordBatchingStateRestoreCallback callback;

    public StoreRig(Path folder) {
        var metrics = new StreamsMetricsImpl(new Metrics(), "client", Time.SYSTEM);
        Map<String, Object> settings = Map.of(
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                StreamsConfig.EXACTLY_ONCE_V2,
                StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                true,
                StreamsConfig.METRICS_RECORDING_LEVEL_CONFIG,
                "INFO");
        context = (StateStoreContext) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StateStoreContext.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "taskId" -> new TaskId(0, 0);
                    case "metrics" -> metrics;
                    case "appConfigs" -> settings;
                    case "stateDir" -> folder.toFile();
                    case "register" -> {
                        callback = (RecordBatchingStateRestoreCallback) arguments[1];
                        yield null;
                    }
                    default -> Optional.empty();
                });
        store = new CheckedStore("state", CHANGELOG.topic(), repairs, () -> now, () -> isCommitted);
        store.init(context, store);
    }

    public void reopen() {
        store.close();
        store.init(context, store);
    }

    public void commit(long offset) {
        store.commit(Map.of(CHANGELOG, offset));
    }

    void restore(long offset) {
        byte[] bytes = {2};
        callback.restoreBatch(List.of(new ConsumerRecord<>(
                CHANGELOG.topic(),
                0,
                offset,
                now.toEpochMilli(),
                TimestampType.CREATE_TIME,
                1,
                1,
                bytes,
                bytes,
                new RecordHeaders(),
                Optional.empty())));
    }
}
