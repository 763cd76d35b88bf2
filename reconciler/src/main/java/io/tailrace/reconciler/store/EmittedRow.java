package io.tailrace.reconciler.store;

import io.tailrace.events.RowImage;

/**
 * What sinks were last told of a row.
 *
 * @param shape see {@link StoredTable#shape}
 * @param refill see {@link EmitState}
 */
public record EmittedRow(RowImage image, long shape, int refill) {}
