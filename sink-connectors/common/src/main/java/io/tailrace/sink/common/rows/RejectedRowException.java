package io.tailrace.sink.common.rows;

import org.apache.kafka.connect.errors.DataException;

/** A record that cannot be read or held, however often it is tried. The message has the remedy, and never a value. */
public final class RejectedRowException extends DataException {
    private static final long serialVersionUID = 1L;

    public RejectedRowException(String reason) {
        super(reason);
    }

    public RejectedRowException inColumn(String name) {
        return new RejectedRowException("column \"" + name + "\": " + getMessage());
    }
}
