/**
 * Reads a table with SELECT, and turns a sink's keys back into CQL.
 * <p>May use: core.*, cql, events.*, sink.common.*, support.*.
 */
package io.tailrace.verifier.source;
