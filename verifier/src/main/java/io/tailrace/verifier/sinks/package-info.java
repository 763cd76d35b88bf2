/**
 * Finds the sinks that can be compared, and gives a source row the form in which they receive it.
 * <p>May use: apply.*, smt, smt.*, avro, core.*, events.*, pipeline.*, registry, sink.common.*, support.*.
 */
package io.tailrace.verifier.sinks;
