/** Takes and publishes this node's snapshots, for a first load and for each resync. */
package io.tailrace.agent.snapshot;
