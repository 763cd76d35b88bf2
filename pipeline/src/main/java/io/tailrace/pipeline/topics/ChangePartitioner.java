package io.tailrace.pipeline.topics;

import org.apache.kafka.common.utils.Utils;

/** Upholds <b>Local</b>: all changes to one Cassandra partition reach one Kafka partition number. */
public final class ChangePartitioner {
    private ChangePartitioner() {}

    /** The partition for a key, given as the bytes that Cassandra hashes: a composite key in its composite form. */
    public static int partition(byte[] partitionKey, int partitions) {
        return Utils.toPositive(Utils.murmur2(partitionKey)) % partitions;
    }
}
