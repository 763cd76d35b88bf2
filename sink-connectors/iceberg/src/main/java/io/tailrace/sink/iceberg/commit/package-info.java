/**
 * Turns a task's events into one snapshot, and starts and ends replays.
 *
 * <p>May use: sink.common.*, sink.iceberg.catalog, sink.iceberg.files, sink.iceberg.index, sink.iceberg.layout, sink.iceberg.settings,
 * sink.iceberg.state, sink.iceberg.storage, sink.iceberg.values, support.*.
 */
package io.tailrace.sink.iceberg.commit;
