/** Compares each table with its sinks while writes go on, and has the pipeline repair what differs. */
package io.tailrace.verifier;
