package io.tailrace.sink.iceberg.state;

import io.tailrace.support.clocks.Interval;
import java.time.Duration;

/**
 * Tells the files that have been in a table for days, whoever wrote them, by their sequence numbers. Those are rewritten if they
 * hold anything that was deleted, however little, so that a value leaves the storage within two periods.
 *
 * @param aged a file with this number or a lower one is at least a period old
 */
public record FileAges(long markedAt, long marked, long aged) {
    private static final Duration PERIOD = Duration.ofDays(3);

    public FileAges at(long now, long lastSequenceNumber) {
        return Interval.hasElapsed(PERIOD, markedAt, now) ? new FileAges(now, lastSequenceNumber, marked) : this;
    }
}
