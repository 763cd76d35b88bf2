/**
 * Retires a table and changes the partition count: the operations that delete topics.
 * <p>May use: admin.kafka, admin.snapshot, agent.*, core.*, pipeline.*, registry, support.*.
 */
package io.tailrace.admin.topics;
