/**
 * The node's schema, and the capture state of each table: its generation, and how far its snapshot is.
 * <p>May use: agent.commitlog, agent.config, agent.decode, agent.disk, agent.secret, core.*, cql, events.*,
 * pipeline.*, support.*.
 */
package io.tailrace.agent.tables;
