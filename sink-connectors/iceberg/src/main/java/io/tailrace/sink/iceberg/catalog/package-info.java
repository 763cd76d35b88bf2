/**
 * Finds and makes tables, and commits to exactly the state that was read.
 *
 * <p>May use: sink.common.*, sink.iceberg.settings, sink.iceberg.storage, support.*.
 */
package io.tailrace.sink.iceberg.catalog;
