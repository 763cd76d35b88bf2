/**
 * Keeps {@code cdc_raw} from filling, by moving unread segments to a folder that Cassandra does not count.
 * <p>May use: agent.commitlog, agent.commitlog.segment, agent.config, agent.disk, agent.jmx, agent.threads, support.*.
 */
package io.tailrace.agent.spool;
