/** The Postgres sink: its connector and task, and the writer, store and reader of its target. */
package io.tailrace.sink.postgres;
