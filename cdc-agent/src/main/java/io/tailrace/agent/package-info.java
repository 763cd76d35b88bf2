/**
 * The agent that runs beside each Cassandra node, and turns its commit log and SSTables into change events. {@link
 * io.tailrace.agent.CdcAgent} starts it.
 * <p>May use: agent.commitlog, agent.commitlog.segment, agent.config, agent.disk, agent.imports, agent.jmx,
 * agent.parked, agent.publish, agent.snapshot, agent.spool, agent.stream, agent.tables, agent.threads, cql,
 * pipeline.*, registry, support.*.
 */
package io.tailrace.agent;
