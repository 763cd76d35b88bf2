/**
 * Cassandra's merge rules. {@link Cell} decides between two writes, {@link Row} merges rows, and a {@link Change} is
 * what one mutation does to a row, a range or a partition.
 * <p>May use: core.bytes, core.types.
 */
package io.tailrace.core.merge;
