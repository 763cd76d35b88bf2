/** Requests a table's snapshot, and follows it from the nodes to the sinks. */
package io.tailrace.admin.snapshot;
