package io.tailrace.reconciler;

import io.tailrace.events.RowImage;

/**
 * What sinks were last told of a row.
 *
 * @param shape see {@link Table#shape}
 * @param refill see {@link Refills}
 */
record Told(RowImage image, long shape, int refill) {}
