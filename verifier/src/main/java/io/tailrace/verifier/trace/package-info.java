/**
 * Finds one row in the topics and the sinks, and says why they differ from the source.
 * <p>May use: admin.*, verifier.result, verifier.sinks, verifier.source, core.*, cql, events.*, pipeline.*, registry, sink.common.*, support.*.
 */
package io.tailrace.verifier.trace;
