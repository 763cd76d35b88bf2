/** The agent's own files: atomic writes, versioned JSON, and the lock on a folder. */
package io.tailrace.agent.disk;
