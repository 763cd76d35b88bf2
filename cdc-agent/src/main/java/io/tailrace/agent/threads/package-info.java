/**
 * Background tasks, and waiting for servers that are unavailable.
 * <p>May use: support.*.
 */
package io.tailrace.agent.threads;
