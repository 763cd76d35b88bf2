/**
 * Deadlines, recurring intervals, and noticing a clock that steps back.
 * <p>May use: no other package.
 */
package io.tailrace.support.clocks;
