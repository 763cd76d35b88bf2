package io.tailrace.support.errors;

/** A failure whose message is one line with the cause and the remedy. Commands print it without a stack trace. */
public abstract class TailraceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    protected TailraceException(String message) {
        super(message);
    }

    protected TailraceException(String message, Throwable cause) {
        super(message, cause);
    }
}
