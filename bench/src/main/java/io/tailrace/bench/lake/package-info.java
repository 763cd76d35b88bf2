/**
 * What the Iceberg suites need: row events by the million, a stand-in for Connect, and readers of the tables.
 * <p>May use: avro, bench.measure, bench.rig, core.*, events.*, pipeline.*, registry, sink.common.worker, support.*.
 */
package io.tailrace.bench.lake;
