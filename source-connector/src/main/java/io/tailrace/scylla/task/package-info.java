/**
 * What every part of a task uses: its query threads, its producer, its metrics, and the backoff of a table that fails.
 * <p>May use: core.*, events.*, pipeline.*, support.*.
 */
package io.tailrace.scylla.task;
