/**
 * The main loop: commit log entries to change events, with checkpoints, heartbeats and table statuses.
 * Start at {@link io.tailrace.agent.stream.CommitLogRelay}.
 */
package io.tailrace.agent.stream;
