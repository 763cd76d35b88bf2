package io.tailrace.reconciler.store;

import io.tailrace.events.Cause;

/**
 * Why rows are looked at, as their events will say.
 *
 * @param timestamp in microseconds
 */
public record Trigger(Cause cause, long timestamp) {}
