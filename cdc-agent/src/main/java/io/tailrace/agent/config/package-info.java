/**
 * The agent's settings file, and what it reads from {@code cassandra.yaml}.
 * <p>May use: agent.commitlog.segment, agent.decode, agent.jmx, core.*, cql, pipeline.*, registry, support.*.
 */
package io.tailrace.agent.config;
