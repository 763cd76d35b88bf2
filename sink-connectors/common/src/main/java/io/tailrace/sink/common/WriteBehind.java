package io.tailrace.sink.common;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes one delivery on a thread of its own, while the task's thread fetches and decodes the next. <b>Acknowledged
 * first:</b> offsets are held at the start of that delivery until the task has taken its outcome.
 */
final class WriteBehind {
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread writer = new Thread(work, Thread.currentThread().getName() + "-writer");
        writer.setDaemon(true);
        return writer;
    });
    private final Map<TopicPartition, Long> firstOffsets = new HashMap<>();
    private @Nullable Delivery unfinished;
    private @Nullable Future<Delivery.Outcome> attempt;

    boolean isBusy() {
        return unfinished != null;
    }

    /** Only when it is not busy. */
    void start(Delivery delivery, Collection<SinkRecord> records) {
        for (SinkRecord record : records) {
            firstOffsets.putIfAbsent(
                    new TopicPartition(record.originalTopic(), record.originalKafkaPartition()),
                    record.originalKafkaOffset());
        }
        unfinished = delivery;
        attempt = thread.submit(delivery::write);
    }

    /** Waits for the delivery, or writes it again if it has failed before. It stays busy if this or the taker throws. */
    void finish(Consumer<Delivery.Outcome> taker) {
        Delivery delivery = unfinished;
        if (delivery != null) {
            taker.accept(attempt == null ? delivery.write() : await(attempt));
            unfinished = null;
            firstOffsets.clear();
        }
    }

    private Delivery.Outcome await(Future<Delivery.Outcome> running) {
        try {
            Delivery.Outcome outcome = running.get();
            attempt = null;
            return outcome;
        } catch (ExecutionException e) {
            attempt = null;
            throw e.getCause() instanceof RuntimeException failure ? failure : new ConnectException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Of the offsets that Connect has handed over, those that may be committed. */
    Map<TopicPartition, OffsetAndMetadata> committable(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(handedOver);
        firstOffsets.forEach((partition, first) -> offsets.computeIfPresent(
                partition, (unused, offset) -> offset.offset() > first ? new OffsetAndMetadata(first) : offset));
        return offsets;
    }

    /** Closes the writer once it is free. A target that hangs does not hold up the task's end. */
    void close(RowWriter writer) {
        if (thread.isShutdown()) {
            return;
        }
        thread.execute(writer::close);
        thread.shutdown();
        try {
            var unused = thread.awaitTermination(FAREWELL.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
