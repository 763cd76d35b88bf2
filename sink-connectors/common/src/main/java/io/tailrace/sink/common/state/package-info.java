/**
 * The records that a sink keeps in its target: replays, positions, confirmed rows, and who writes where.
 * <p>May use: sink.common.rows, sink.common.spi.
 */
package io.tailrace.sink.common.state;
