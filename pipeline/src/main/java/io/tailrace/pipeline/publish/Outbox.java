package io.tailrace.pipeline.publish;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Sends records, and gives a source's progress back only when Kafka has acknowledged every record sent before it. After
 * one failure it gives back nothing later, and refuses to send. The producer's buffer bounds what is in flight.
 *
 * @param <P> what stands for the progress
 */
public final class Outbox<P> implements AutoCloseable {
    private final class Batch implements Callback {
        private final AtomicInteger unacknowledged = new AtomicInteger();

        @Override
        public void onCompletion(@Nullable RecordMetadata metadata, @Nullable Exception exception) {
            if (exception == null) {
                unacknowledged.decrementAndGet();
            } else if (failure == null) {
                failure = exception;
            }
        }
    }

    private record Sealed<P>(AtomicInteger unacknowledged, P progress) {}

    private final Producer<byte[], byte[]> producer;
    private final Consumer<String> beforeSend;
    private final Deque<Sealed<P>> sealed = new ArrayDeque<>();
    private Batch open = new Batch();
    private volatile @Nullable Exception failure;
    private Runnable onClose = () -> {};

    public Outbox(Producer<byte[], byte[]> producer) {
        this(producer, topic -> {});
    }

    /** @param beforeSend is given each record's topic, and keeps it from being sent by throwing */
    public Outbox(Producer<byte[], byte[]> producer, Consumer<String> beforeSend) {
        this.beforeSend = beforeSend;
        this.producer = producer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the result.
    public void send(ProducerRecord<byte[], byte[]> record) {
        requireNoFailure();
        beforeSend.accept(record.topic());
        open.unacknowledged.incrementAndGet();
        try {
            producer.send(record, open);
        } catch (IllegalStateException e) {
            // An abort has closed the producer.
            requireNoFailure();
            throw e;
        }
    }

    /** Until it is closed, any thread may run what this adds to the set. That fails all that waits, and all that follows. */
    void abortBy(Set<Runnable> triggers, String reason) {
        Runnable abort = () -> {
            failure = new KafkaException(reason);
            producer.close(Duration.ZERO);
        };
        triggers.add(abort);
        Runnable earlier = onClose;
        onClose = () -> {
            triggers.remove(abort);
            earlier.run();
        };
    }

    /** Says that the records sent so far cover this much of the log. */
    public void seal(P progress) {
        sealed.add(new Sealed<>(open.unacknowledged, progress));
        open = new Batch();
    }

    /** The oldest progress that is acknowledged and has not been given back, if any. */
    public @Nullable P nextAcknowledged() {
        Sealed<P> oldest = sealed.peek();
        return oldest != null && oldest.unacknowledged().get() == 0
                ? sealed.remove().progress()
                : null;
    }

    /** How many progresses wait for Kafka. */
    public int backlog() {
        return sealed.size();
    }

    public void requireNoFailure() {
        Exception cause = failure;
        if (cause != null) {
            throw new KafkaException("Kafka did not take a record: " + cause.getMessage(), cause);
        }
    }

    /** Waits until everything sent is acknowledged. */
    public void flush() {
        producer.flush();
        requireNoFailure();
    }

    /** Gives what is in flight this long to be acknowledged. */
    public void close(Duration timeout) {
        onClose.run();
        producer.close(timeout);
    }

    @Override
    public void close() {
        close(Duration.ZERO);
    }
}
