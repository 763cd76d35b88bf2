/**
 * Notices lost changes and lost state, asks for a resync, and completes it.
 * <p>May use: reconciler.merge, reconciler.output, reconciler.process, reconciler.state, reconciler.store, core.*,
 * events.*, pipeline.*, registry, support.*.
 */
package io.tailrace.reconciler.resync;
