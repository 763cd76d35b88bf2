package io.tailrace.reconciler.task;

import io.tailrace.reconciler.output.Outgoing;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Feeds a task from Streams. After an aborted transaction Streams closes and starts the same processor again. */
public final class TaskProcessor implements Processor<byte[], byte[], byte[], Outgoing> {
    private static final Duration WORK_INTERVAL = Duration.ofMillis(100);
    /** Nothing commits, and no change is read, while timers and sweeps are worked on. */
    private static final Duration WORK_TIME_BOX = Duration.ofMillis(50);

    public interface Task {
        void process(ConsumerRecord<byte[], byte[]> record);

        void work(Duration timeBox);

        void close();
    }

    private record Life(ProcessorContext<byte[], Outgoing> context, Task task, Cancellable work) {}

    private final Function<ProcessorContext<byte[], Outgoing>, Task> tasks;
    private @Nullable Life life;

    public TaskProcessor(Function<ProcessorContext<byte[], Outgoing>, Task> tasks) {
        this.tasks = tasks;
    }

    /** Each start has a new task, since nothing in the last one's memory can be trusted. */
    @Override
    public void init(ProcessorContext<byte[], Outgoing> context) {
        close();
        Task task = tasks.apply(context);
        life = new Life(
                context,
                task,
                context.schedule(WORK_INTERVAL, PunctuationType.WALL_CLOCK_TIME, now -> task.work(WORK_TIME_BOX)));
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        Life current = Objects.requireNonNull(life, "the processor has not been started");
        RecordMetadata from = current.context().recordMetadata().orElseThrow();
        ConsumerRecord<byte[], byte[]> raw =
                new ConsumerRecord<>(from.topic(), from.partition(), from.offset(), record.key(), record.value());
        record.headers().forEach(raw.headers()::add);
        current.task().process(raw);
    }

    @Override
    public void close() {
        if (life != null) {
            // Streams keeps a schedule across a restart, and the old task would go on writing to the store.
            life.work().cancel();
            life.task().close();
            life = null;
        }
    }
}
