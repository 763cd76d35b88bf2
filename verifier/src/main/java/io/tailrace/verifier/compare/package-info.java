/** Scans a table and its sinks, rechecks the rows that differ once the pipeline has caught up, and has them repaired. */
package io.tailrace.verifier.compare;
