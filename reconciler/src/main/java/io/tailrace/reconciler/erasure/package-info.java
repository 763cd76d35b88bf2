/**
 * Sees to it that Kafka compacts the values of deleted rows away in time.
 *
 * <p>May use: events.*,  pipeline.*, registry, support.*.
 */
package io.tailrace.reconciler.erasure;
