/** Finds an SSTable's component files, and reads their bytes with checksums verified. */
package io.tailrace.agent.sstable.files;
