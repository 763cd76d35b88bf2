/**
 * What all tasks of a process share: Kafka, the registry, metrics and health.
 * <p>May use: reconciler.merge, reconciler.state, reconciler.store, core.*, events.*, pipeline.*, registry, support.*.
 */
package io.tailrace.reconciler.process;
