/**
 * Byte strings, and the variable-length integers of Cassandra's formats.
 * <p>May use: no other package.
 */
package io.tailrace.core.bytes;
