/** The ScyllaDB source connector: its entry points for Kafka Connect, and the validation of a configuration. */
package io.tailrace.scylla;
