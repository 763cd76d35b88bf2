/**
 * Compares each table with its sinks while writes go on, and has the pipeline repair what differs.
 * <p>May use: events.*, verifier.compare, verifier.result, verifier.sinks, verifier.source, verifier.trace, sink.common.*, admin.*, apply.connectors, core.*, cql, pipeline.*,
 * registry, support.*.
 */
package io.tailrace.verifier;
