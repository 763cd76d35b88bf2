package io.tailrace.sink.common;

import io.tailrace.sink.common.healing.CopyKeeper;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.common.task.PollProcessor;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/**
 * What every sink task does around its {@link TargetWriter} and {@link TargetStore}. A record's offset is committed only when the
 * record is in the target, set aside, or with Connect's error reporter (Acknowledged first). That is when {@code put} returns,
 * or for a large poll, when a later one does.
 */
public abstract class RowSinkTask<S extends SinkSettings> extends SinkTask {
    private @Nullable PollProcessor processor;

    protected abstract S settings(Map<String, String> settings);

    /** Must not connect yet, so that a task which starts during an outage waits it out. A task may make two. */
    protected abstract TargetWriter newWriter(S settings);

    /**
     * Must not connect yet. A task may make several. Null for a target that holds no copy, such as a cache that is only
     * invalidated: the task then goes by Kafka's offsets.
     */
    protected @Nullable TargetStore newStore(S settings) {
        return null;
    }

    /** Must not connect yet. It is asked for only if there is no {@link #newStore}. Null for a target that can hold no watermark. */
    protected @Nullable WatermarkStore newWatermarkStore(S settings) {
        return null;
    }

    /** For a target that takes writes only in commits, in place of both stores. Null for any other. */
    protected CopyKeeper.@Nullable Maker ownKeeper(S settings) {
        return null;
    }

    @Override
    public final String version() {
        return pluginVersion();
    }

    static String pluginVersion() {
        return Objects.requireNonNullElse(RowSinkTask.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public final void start(Map<String, String> given) {
        S settings = settings(given);
        processor = new PollProcessor(
                settings,
                context,
                () -> newWriter(settings),
                () -> newStore(settings),
                () -> newWatermarkStore(settings),
                ownKeeper(settings));
    }

    @Override
    public final void open(Collection<TopicPartition> partitions) {
        started().open(partitions);
    }

    @Override
    public final void put(Collection<SinkRecord> records) {
        started().put(records);
    }

    @Override
    public final Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        return processor == null ? handedOver : processor.committable(handedOver);
    }

    @Override
    public final void close(Collection<TopicPartition> partitions) {
        if (processor != null) {
            processor.close(partitions);
        }
    }

    @Override
    public final void stop() {
        if (processor != null) {
            processor.stop();
        }
    }

    private PollProcessor started() {
        return Objects.requireNonNull(processor, "The task is not started");
    }
}
