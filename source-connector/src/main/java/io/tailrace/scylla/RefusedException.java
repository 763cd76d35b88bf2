package io.tailrace.scylla;

import io.tailrace.support.errors.SetupException;

/** A server has answered, and will not let one table be read or published. Unlike an outage, that does not pass. */
final class RefusedException extends SetupException {
    private static final long serialVersionUID = 1;

    RefusedException(String message, Throwable cause) {
        super(message, cause);
    }
}
