/** The sink's settings, and what follows from them: a table's mode, and the names of tables and columns. */
package io.tailrace.sink.postgres.settings;
