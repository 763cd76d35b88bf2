/**
 * The ScyllaDB source connector: its entry points for Kafka Connect, and the validation of a configuration.
 * <p>May use: scylla.capture, scylla.cluster, scylla.config, scylla.offsets, scylla.task, core.*, pipeline.*,
 * registry, support.*.
 */
package io.tailrace.scylla;
