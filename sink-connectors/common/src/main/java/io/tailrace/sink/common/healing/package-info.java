/** Notices that a target may be wrong, replays its topic, and sweeps the rows that the replay did not confirm. */
package io.tailrace.sink.common.healing;
