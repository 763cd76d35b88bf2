/**
 * Decodes the rows of a CDC log table into changes. It does no I/O.
 * <p>May use: core.*.
 */
package io.tailrace.scylla.log;
