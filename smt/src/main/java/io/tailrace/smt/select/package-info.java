/**
 * Which rows and columns a sink gets, and which of them hashed.
 *
 * <p>May use: smt.where, core.*, events.*, support.*.
 */
package io.tailrace.smt.select;
