/** Runs the tasks on Kafka Streams, and keeps it running through outages and the loss of topics. */
package io.tailrace.reconciler.streams;
