/** Replays what an agent has parked, and removes the entries that a resync has made needless. */
package io.tailrace.agent.parked;
