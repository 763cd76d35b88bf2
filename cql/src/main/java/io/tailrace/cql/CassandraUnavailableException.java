package io.tailrace.cql;

import io.tailrace.support.errors.UnavailableException;

/** The node gave no usable answer. The same request may succeed later. */
public final class CassandraUnavailableException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    public CassandraUnavailableException(String message) {
        super(message);
    }

    public CassandraUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
