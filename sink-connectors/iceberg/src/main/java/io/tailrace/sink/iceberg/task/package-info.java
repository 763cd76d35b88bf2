/**
 * Ties a task's cursors to its tables' commits.
 *
 * <p>May use: core.*, pipeline.*, sink.common.*, sink.iceberg.catalog, sink.iceberg.commit, sink.iceberg.files, sink.iceberg.index,
 * sink.iceberg.layout, sink.iceberg.settings, sink.iceberg.state, sink.iceberg.storage, sink.iceberg.upkeep, support.*.
 */
package io.tailrace.sink.iceberg.task;
