/**
 * The sink's settings, and the names and partitioning that they give a table.
 *
 * <p>May use: core.*, pipeline.*, sink.common.*.
 */
package io.tailrace.sink.iceberg.settings;
