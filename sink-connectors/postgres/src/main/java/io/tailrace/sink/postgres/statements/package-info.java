/** Encodes rows, and stores and deletes them in SQL without merging different keys. */
package io.tailrace.sink.postgres.statements;
