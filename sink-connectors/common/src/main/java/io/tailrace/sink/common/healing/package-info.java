/**
 * Notices that a target may be wrong, replays its topic, and sweeps the rows that the replay did not confirm.
 * <p>May use: sink.common.assignment, sink.common.rows, sink.common.settings, sink.common.spi, sink.common.state,
 * sink.common.worker, events.*, support.*.
 */
package io.tailrace.sink.common.healing;
