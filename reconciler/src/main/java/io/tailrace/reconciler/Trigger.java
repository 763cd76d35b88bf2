package io.tailrace.reconciler;

import io.tailrace.events.Cause;

/**
 * Why rows are looked at, as their events will say.
 *
 * @param timestamp in microseconds
 */
record Trigger(Cause cause, long timestamp) {}
