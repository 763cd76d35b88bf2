/**
 * Writes row events to row topics, and refills a topic that has lost them.
 * <p>May use: reconciler.merge, reconciler.process, reconciler.state, reconciler.store, core.*, events.*, pipeline.*,
 * registry, support.*.
 */
package io.tailrace.reconciler.output;
