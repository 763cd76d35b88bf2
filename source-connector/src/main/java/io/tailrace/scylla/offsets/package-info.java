/**
 * How far each slice of a table has been read, and how Connect stores that.
 * <p>May use: scylla.cluster, scylla.config, core.*, cql, pipeline.*, support.*.
 */
package io.tailrace.scylla.offsets;
