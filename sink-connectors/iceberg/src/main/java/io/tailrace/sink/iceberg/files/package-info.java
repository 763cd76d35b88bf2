/**
 * Reads and writes a table's data files and delete files.
 *
 * <p>May use: sink.common.*, sink.iceberg.catalog, sink.iceberg.storage.
 */
package io.tailrace.sink.iceberg.files;
