/**
 * A condition in SQL: its parser, its check against a table's types, and its value for a row.
 *
 * <p>May use: core.*, events.*.
 */
package io.tailrace.smt.where;
