/** Reads a table with SELECT, and turns a sink's keys back into CQL. */
package io.tailrace.verifier.source;
