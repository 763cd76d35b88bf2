/** Writes a batch to one table: migrates it, takes its lock, and finds the rows that Postgres refuses. */
package io.tailrace.sink.postgres.write;
