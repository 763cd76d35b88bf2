/** Merges the SSTables of a snapshot into changes. Start at {@link io.tailrace.agent.sstable.SnapshotReader}. */
package io.tailrace.agent.sstable;
