/**
 * Reads and decodes a table's events.
 * <p>May use: admin.kafka, core.*, events.*, pipeline.*, registry, support.*.
 */
package io.tailrace.admin.tail;
