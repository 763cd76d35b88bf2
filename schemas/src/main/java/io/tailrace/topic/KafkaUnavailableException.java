package io.tailrace.topic;

import io.tailrace.core.SetupException;

/** Kafka gave no usable answer. The same request may succeed later. */
public final class KafkaUnavailableException extends SetupException {
    private static final long serialVersionUID = 1L;

    public KafkaUnavailableException(String message) {
        super(message);
    }

    public KafkaUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
