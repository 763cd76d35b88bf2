/** What replays and sweeps need: the state table, a table's incarnation, and listing and removing rows. */
package io.tailrace.sink.postgres.healing;
