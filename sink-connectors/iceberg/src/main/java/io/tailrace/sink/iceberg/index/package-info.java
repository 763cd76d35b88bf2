/**
 * The index from key to file and position.
 *
 * <p>May use: sink.common.*, sink.iceberg.files, sink.iceberg.layout, sink.iceberg.settings, sink.iceberg.values.
 */
package io.tailrace.sink.iceberg.index;
