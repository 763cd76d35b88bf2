package io.tailrace.events;

import java.util.Locale;

/** Why a row changed. The order is stored: add only at the end. */
public enum Cause {
    WRITE,
    TTL,
    SCHEMA,
    /** TRUNCATE or DROP. */
    TRUNCATE,
    SNAPSHOT,
    /** Nothing changed: the row is said again, for a sink that holds it wrongly. */
    REPAIR,
    /** The row exists, and cannot be published. It is deleted, so that no sink serves an earlier version as current. */
    WITHHELD,
    /** The row is gone, and sinks that keep old rows are to erase all that they have of it. Only a tombstone has this. */
    FORGET;

    /** As {@code source.cause} spells it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
