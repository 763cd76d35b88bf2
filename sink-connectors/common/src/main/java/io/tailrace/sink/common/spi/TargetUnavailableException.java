package io.tailrace.sink.common.spi;

import io.tailrace.support.errors.UnavailableException;

/** An outage, a refused login, or a conflict that will pass. The batch is offered again after a pause. */
public final class TargetUnavailableException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    public TargetUnavailableException(String message) {
        super(message);
    }
}
