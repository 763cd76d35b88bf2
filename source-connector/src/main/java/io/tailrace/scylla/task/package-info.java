/** What every part of a task uses: its query threads, its producer, its metrics, and the backoff of a table that fails. */
package io.tailrace.scylla.task;
