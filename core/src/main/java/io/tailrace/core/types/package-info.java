/**
 * CQL types: their names, the parts of their values, and the order in which Cassandra sorts them.
 * <p>May use: core.bytes.
 */
package io.tailrace.core.types;
