/** Decodes the rows of a CDC log table into changes. It does no I/O. */
package io.tailrace.scylla.log;
