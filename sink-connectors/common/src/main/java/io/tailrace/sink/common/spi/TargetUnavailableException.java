package io.tailrace.sink.common.spi;

import org.apache.kafka.connect.errors.ConnectException;

/** An outage or a conflict that will pass. The batch is offered again after a pause. */
public final class TargetUnavailableException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public TargetUnavailableException(String message) {
        super(message);
    }
}
