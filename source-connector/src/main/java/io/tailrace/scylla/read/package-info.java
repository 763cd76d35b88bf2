/** Reads one table: its log slice by slice, the sweep for late writes, and the snapshot. */
package io.tailrace.scylla.read;
