package io.tailrace.events;

import org.jspecify.annotations.Nullable;

/**
 * One step in a row's life. At least one image is there.
 *
 * @param timestamp of the write that caused it, or else when the reconciler acted, in microseconds
 */
public record RowEvent(@Nullable RowImage before, @Nullable RowImage after, Cause cause, long timestamp) {}
