/**
 * What the sink stores in a snapshot's summary.
 *
 * <p>May use: sink.common.*, support.*.
 */
package io.tailrace.sink.iceberg.state;
