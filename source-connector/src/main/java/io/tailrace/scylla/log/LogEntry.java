package io.tailrace.scylla.log;

import io.tailrace.core.merge.Change;

/** What a row of the log comes to. Images come to nothing, and the two rows of a range to one entry. */
public sealed interface LogEntry {
    LogRow row();

    record Decoded(LogRow row, Change change) implements LogEntry {}

    /** @param reason without values */
    record Unreadable(LogRow row, String reason) implements LogEntry {}
}
