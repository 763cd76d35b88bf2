/** The agent's settings file, and what it reads from {@code cassandra.yaml}. */
package io.tailrace.agent.config;
