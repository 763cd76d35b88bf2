/**
 * Sums up the heartbeats for all tasks, and publishes how far each row topic is complete.
 *
 * <p>May use: reconciler.merge, reconciler.output, reconciler.process, reconciler.state, reconciler.store, core.*, events.*, pipeline.*, registry, support.*.
 */
package io.tailrace.reconciler.watermarks;
