/** Hands change events, control records and offsets to Connect, each offset only after Kafka has what it covers. */
package io.tailrace.scylla.publish;
