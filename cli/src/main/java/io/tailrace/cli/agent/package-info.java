/** {@code tailrace agent}. It may load nothing but the agent's own libraries. */
package io.tailrace.cli.agent;
