/**
 * Requests a table's snapshot, and follows it from the nodes to the sinks.
 * <p>May use: admin.kafka, admin.status, core.*, pipeline.*, support.*.
 */
package io.tailrace.admin.snapshot;
