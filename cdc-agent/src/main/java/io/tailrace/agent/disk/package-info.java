/**
 * The agent's own files: atomic writes, versioned JSON, and the lock on a folder.
 * <p>May use: support.*.
 */
package io.tailrace.agent.disk;
