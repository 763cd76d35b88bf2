/**
 * A task's assigned partitions: where each is read, which are paused, and which of their rows are set aside.
 * <p>May use: sink.common.rows, sink.common.worker, pipeline.*.
 */
package io.tailrace.sink.common.assignment;
