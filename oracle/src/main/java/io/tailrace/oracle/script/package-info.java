/**
 * Splits a CQL file into statements and directives.
 * <p>May use: support.*.
 */
package io.tailrace.oracle.script;
