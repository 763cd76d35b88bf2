/** Byte strings, and the variable-length integers of Cassandra's formats. */
package io.tailrace.core.bytes;
