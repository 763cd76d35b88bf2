package io.tailrace.reconciler.streams;

import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.task.ReconcilerTask;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Feeds a task from Streams. After an aborted transaction Streams closes and starts the same processor again. */
final class TaskProcessor implements Processor<byte[], byte[], byte[], ProducerRecord<byte[], byte[]>> {
    private static final Duration WORK_INTERVAL = Duration.ofMillis(100);

    private record Life(ProcessorContext<?, ?> context, ReconcilerTask task, Cancellable work) {}

    private final Environment environment;
    private @Nullable Life life;

    TaskProcessor(Environment environment) {
        this.environment = environment;
    }

    /** Each start has a new task, since nothing in the last one's memory can be trusted. */
    @Override
    public void init(ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
        close();
        StreamsStore store = new StreamsStore(context.getStateStore(ReconcilerTopology.STORE));
        ReconcilerTask task = new ReconcilerTask(
                environment, store, context.taskId().partition(), new StreamsOutput(context, environment.clock()));
        Interval flushes = new Interval(WriteBufferFlush.INTERVAL);
        Cancellable work = context.schedule(WORK_INTERVAL, PunctuationType.WALL_CLOCK_TIME, now -> {
            task.work();
            if (flushes.tick(now)) {
                WriteBufferFlush.start(store.store());
            }
        });
        life = new Life(context, task, work);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        Life current = Objects.requireNonNull(life, "the processor has not been started");
        RecordMetadata from = current.context().recordMetadata().orElseThrow();
        var raw = new ConsumerRecord<>(from.topic(), from.partition(), from.offset(), record.key(), record.value());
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
