package io.tailrace.support.errors;

/** A server gave no usable answer. The same request may succeed later. */
public class UnavailableException extends TailraceException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(String message) {
        super(message);
    }

    public UnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
