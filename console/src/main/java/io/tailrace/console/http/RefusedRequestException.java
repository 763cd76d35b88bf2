package io.tailrace.console.http;

import io.tailrace.support.errors.TailraceException;

/** A request that gets an error for an answer. The message has the cause and the remedy. */
public final class RefusedRequestException extends TailraceException {
    private static final long serialVersionUID = 1L;

    private final int status;

    public RefusedRequestException(int status, String message) {
        super(message);
        this.status = status;
    }

    int status() {
        return status;
    }
}
