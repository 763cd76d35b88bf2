/**
 * Merges the SSTables of a snapshot into changes. Start at {@link io.tailrace.agent.sstable.SnapshotReader}.
 * <p>May use: agent.decode, agent.sstable.files, core.*, support.*.
 */
package io.tailrace.agent.sstable;
