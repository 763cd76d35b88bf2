/** The secret under which the keys of excluded collections are hashed, and how the agents agree on it. */
package io.tailrace.agent.secret;
