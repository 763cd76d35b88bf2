/** Compares a sandbox's sinks with SELECT. It uses none of the pipeline's code, so that a mistake there cannot cancel out. */
package io.tailrace.oracle;
