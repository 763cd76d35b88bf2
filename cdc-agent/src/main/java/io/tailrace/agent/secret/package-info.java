/**
 * The secret under which the keys of excluded collections are hashed, and how the agents agree on it.
 * <p>May use: agent.disk, core.*, pipeline.*, support.*.
 */
package io.tailrace.agent.secret;
