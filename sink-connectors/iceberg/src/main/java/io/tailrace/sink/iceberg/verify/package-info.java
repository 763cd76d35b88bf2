/**
 * Reads tables back, for comparison with the source.
 *
 * <p>May use: core.*, sink.common.*, sink.iceberg.catalog, sink.iceberg.files, sink.iceberg.index, sink.iceberg.layout,
 * sink.iceberg.settings, sink.iceberg.values.
 */
package io.tailrace.sink.iceberg.verify;
