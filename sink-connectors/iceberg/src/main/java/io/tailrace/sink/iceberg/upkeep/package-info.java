/**
 * Compacts files, expires snapshots and deletes orphans.
 *
 * <p>May use: sink.common.*, sink.iceberg.catalog, sink.iceberg.files, sink.iceberg.settings, sink.iceberg.state,
 * sink.iceberg.storage, sink.iceberg.values, support.*.
 */
package io.tailrace.sink.iceberg.upkeep;
