/** The records that a sink keeps in its target: replays, positions, confirmed rows, and who writes where. */
package io.tailrace.sink.common.state;
