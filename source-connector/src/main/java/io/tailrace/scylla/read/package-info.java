/**
 * Reads one table: its log slice by slice, the sweep for late writes, and the snapshot.
 * <p>May use: scylla.cluster, scylla.config, scylla.log, scylla.offsets, scylla.task, core.*, cql, events.*,
 * pipeline.*, support.*.
 */
package io.tailrace.scylla.read;
