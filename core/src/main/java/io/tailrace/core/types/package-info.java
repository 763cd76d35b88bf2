/** CQL types: their names, the parts of their values, and the order in which Cassandra sorts them. */
package io.tailrace.core.types;
