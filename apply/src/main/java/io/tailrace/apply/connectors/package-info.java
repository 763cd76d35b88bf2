/**
 * The connectors that a pipeline file's sinks stand for, and their secrets.
 *
 * <p>May use: apply.file, avro, core.*, pipeline.*, registry, sink.common.*, smt, smt.*, support.*.
 */
package io.tailrace.apply.connectors;
