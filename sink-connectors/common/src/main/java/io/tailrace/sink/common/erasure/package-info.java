/**
 * Erases a column that is masked or excluded from the rows that a target keeps after their delete.
 * <p>May use: sink.common.rows, sink.common.settings, sink.common.spi, sink.common.state.
 */
package io.tailrace.sink.common.erasure;
