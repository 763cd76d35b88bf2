package io.tailrace.pipeline.kafka;

import io.tailrace.support.errors.UnavailableException;

/** Kafka gave no usable answer. The same request may succeed later. */
public final class KafkaUnavailableException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    public KafkaUnavailableException(String message) {
        super(message);
    }

    public KafkaUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
