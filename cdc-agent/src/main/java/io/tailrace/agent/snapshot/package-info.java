/**
 * Takes and publishes this node's snapshots, for a first load and for each resync.
 * <p>May use: agent.config, agent.disk, agent.imports, agent.jmx, agent.publish, agent.sstable, agent.sstable.files,
 * agent.tables, agent.threads, core.*, cql, pipeline.*, support.*.
 */
package io.tailrace.agent.snapshot;
