/**
 * Replays what an agent has parked, and removes the entries that a resync has made needless.
 * <p>May use: agent.config, agent.decode, agent.publish, agent.tables, agent.threads, core.*, cql, pipeline.*,
 * support.*.
 */
package io.tailrace.agent.parked;
