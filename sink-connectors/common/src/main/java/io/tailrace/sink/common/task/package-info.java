/**
 * Takes each poll through a running task: checks, writes, outcomes and retries.
 * <p>May use: sink.common.watermarks, sink.common.assignment, sink.common.healing, sink.common.rows, sink.common.settings, sink.common.spi,
 * sink.common.worker, sink.common.write, avro, support.*.
 */
package io.tailrace.sink.common.task;
