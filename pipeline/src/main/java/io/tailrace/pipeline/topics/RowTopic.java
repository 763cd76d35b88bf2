package io.tailrace.pipeline.topics;

/**
 * A row topic that is ready for use.
 *
 * @param partitions stays what it was when the prefix's count changes: compaction needs a key in one partition
 */
public record RowTopic(String name, int partitions, int maxMessageBytes) {}
