package io.tailrace.scylla.task;

import io.tailrace.support.errors.SetupException;

/** A server has answered, and will not let one table be read or published. Unlike an outage, that does not pass. */
public final class TableRefusedException extends SetupException {
    private static final long serialVersionUID = 1;

    public TableRefusedException(String message) {
        super(message);
    }
}
