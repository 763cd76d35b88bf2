/**
 * Compares a sandbox's sinks with SELECT. It uses none of the pipeline's code, so that a mistake there cannot cancel
 * out.
 * <p>May use: oracle.script, sandbox.*, support.*.
 */
package io.tailrace.oracle;
