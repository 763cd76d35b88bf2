/**
 * Local and remote files, and their names.
 *
 * <p>May use: sink.common.*.
 */
package io.tailrace.sink.iceberg.storage;
