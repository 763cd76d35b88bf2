/**
 * Which field holds which column, through every change to a table's definition.
 *
 * <p>May use: core.*, events.*, sink.common.*, sink.iceberg.catalog, sink.iceberg.settings, sink.iceberg.values.
 */
package io.tailrace.sink.iceberg.layout;
