/**
 * What a sink implements to write, heal and read back its target, and the two failures that it reports.
 * <p>May use: core.tables, sink.common.rows, support.*.
 */
package io.tailrace.sink.common.spi;
