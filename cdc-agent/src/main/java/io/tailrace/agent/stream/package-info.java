/**
 * The main loop: commit log entries to change events, with checkpoints, heartbeats and table statuses. Start at {@link
 * io.tailrace.agent.stream.CommitLogRelay}.
 * <p>May use: agent.commitlog, agent.commitlog.segment, agent.config, agent.decode, agent.imports, agent.jmx,
 * agent.publish, agent.secret, agent.snapshot, agent.tables, agent.threads, core.*, cql, pipeline.*, support.*.
 */
package io.tailrace.agent.stream;
