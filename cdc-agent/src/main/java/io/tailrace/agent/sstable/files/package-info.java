/**
 * Finds an SSTable's component files, and reads their bytes with checksums verified.
 * <p>May use: agent.decode, core.*, support.*.
 */
package io.tailrace.agent.sstable.files;
