/**
 * {@code tailrace agent}. It may load nothing but the agent's own libraries.
 * <p>May use: agent.*.
 */
package io.tailrace.cli.agent;
