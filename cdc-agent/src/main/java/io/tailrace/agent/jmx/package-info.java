/** What the agent asks of its node over JMX: snapshots, owned ranges, flush counts and the state of the ring. */
package io.tailrace.agent.jmx;
