/**
 * Notices data that reached a table outside the commit log, as by {@code nodetool import}, and requests a resync.
 * <p>May use: agent.commitlog.segment, agent.decode, agent.disk, agent.jmx, agent.sstable, agent.sstable.files,
 * agent.tables, agent.threads, core.*, cql, pipeline.*, support.*.
 */
package io.tailrace.agent.imports;
