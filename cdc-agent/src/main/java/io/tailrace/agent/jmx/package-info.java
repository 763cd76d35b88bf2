/**
 * What the agent asks of its node over JMX: snapshots, owned ranges, flush counts and the state of the ring.
 * <p>May use: agent.sstable, agent.sstable.files, agent.threads, core.*, support.*.
 */
package io.tailrace.agent.jmx;
