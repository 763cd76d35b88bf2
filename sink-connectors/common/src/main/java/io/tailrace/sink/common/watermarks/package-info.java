/**
 * Works out how far each table is complete in the target, and stores that there.
 *
 * <p>May use: sink.common.assignment, sink.common.healing, sink.common.rows, sink.common.settings, sink.common.spi, sink.common.state, sink.common.worker, core.*, pipeline.*, support.*.
 */
package io.tailrace.sink.common.watermarks;
