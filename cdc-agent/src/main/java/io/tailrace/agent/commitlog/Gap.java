package io.tailrace.agent.commitlog;

/** What may have left {@code cdc_raw} unread. */
public enum Gap {
    NONE,
    /** Segments came or went unseen. They held no captured change, unless capture was off for a while. */
    UNSEEN,
    LOST
}
