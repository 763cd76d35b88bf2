/**
 * The sink's settings, and what follows from them: a table's mode, and the names of tables and columns.
 * <p>May use: sink.common.*.
 */
package io.tailrace.sink.postgres.settings;
