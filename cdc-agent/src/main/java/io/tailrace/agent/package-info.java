/**
 * The agent that runs beside each Cassandra node, and turns its commit log and SSTables into change events.
 * {@link io.tailrace.agent.CdcAgent} starts it.
 */
package io.tailrace.agent;
