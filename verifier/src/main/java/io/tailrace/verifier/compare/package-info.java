/**
 * Scans a table and its sinks, rechecks the rows that differ once the pipeline has caught up, and has them repaired.
 * <p>May use: verifier.result, verifier.sinks, verifier.source, admin.*, core.*, cql, events.*, pipeline.*, registry,
 * sink.common.*, support.*.
 */
package io.tailrace.verifier.compare;
