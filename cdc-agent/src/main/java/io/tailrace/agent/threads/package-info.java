/** Background tasks, and waiting for servers that are unavailable. */
package io.tailrace.agent.threads;
