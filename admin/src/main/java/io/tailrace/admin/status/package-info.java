/**
 * Gathers the state of the nodes, the reconciler, the sinks and the tables.
 * <p>May use: admin.kafka, agent.*, core.*, pipeline.*, support.*.
 */
package io.tailrace.admin.status;
