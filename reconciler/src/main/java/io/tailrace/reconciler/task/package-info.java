/**
 * One task: routes the change and control records of one partition number, and does its background work.
 * <p>May use: reconciler.watermarks, reconciler.merge, reconciler.output, reconciler.process, reconciler.resync, reconciler.state,
 * reconciler.store, core.*, events.*, pipeline.*, registry, support.*.
 */
package io.tailrace.reconciler.task;
