/** Deadlines, recurring intervals, and noticing a clock that steps back. */
package io.tailrace.support.clocks;
