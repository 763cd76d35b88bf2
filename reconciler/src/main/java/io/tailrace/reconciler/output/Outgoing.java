package io.tailrace.reconciler.output;

import org.jspecify.annotations.Nullable;

/** A record's value with the place that it goes to, since one sink node serves every topic. */
@SuppressWarnings("ArrayRecordComponent")
public // It goes straight to Kafka, and is never compared.
record Outgoing(String topic, int partition, byte @Nullable [] value) {}
