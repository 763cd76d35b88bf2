package io.tailrace.sink.common.spi;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * One table cannot be written for now, whatever the row: it is locked or closed, a permission is missing, or something is in the
 * way of a change to it. Only its partitions wait, and its events are offered again after a pause. The task's other tables
 * wait while a writer finds this out, so it does so within a second or two. The message has the cause and the remedy, and
 * never a value.
 */
public final class TableBlockedException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public TableBlockedException(String message) {
        super(message);
    }
}
