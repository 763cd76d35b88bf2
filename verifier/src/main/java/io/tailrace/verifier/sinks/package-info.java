/** Finds the sinks that can be compared, and gives a source row the form in which they receive it. */
package io.tailrace.verifier.sinks;
