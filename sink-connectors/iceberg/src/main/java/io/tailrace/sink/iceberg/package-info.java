/**
 * The Iceberg sink connector and its task.
 *
 * <p>May use: sink.common.*, sink.iceberg.catalog, sink.iceberg.settings, sink.iceberg.task, sink.iceberg.verify.
 */
package io.tailrace.sink.iceberg;
