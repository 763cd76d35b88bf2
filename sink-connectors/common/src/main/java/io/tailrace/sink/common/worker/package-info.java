/**
 * What a task needs of its Connect worker: topic metadata, the consumer's position, bounded polls and metrics.
 * <p>May use: sink.common.rows, pipeline.*, support.*.
 */
package io.tailrace.sink.common.worker;
