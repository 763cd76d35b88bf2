/**
 * The pipeline file, read and checked for all that needs no server.
 *
 * <p>May use: core.*, pipeline.*, registry, sink.common.*, smt.*, support.*.
 */
package io.tailrace.apply.file;
