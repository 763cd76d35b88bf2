/** Splits a CQL file into statements and directives. */
package io.tailrace.oracle.script;
