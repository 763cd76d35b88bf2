/**
 * A task's main loop: starts and stops each table, decides on resyncs, and announces generations.
 * <p>May use: scylla.cluster, scylla.config, scylla.offsets, scylla.read, scylla.task, core.*, cql, pipeline.*,
 * support.*.
 */
package io.tailrace.scylla.capture;
