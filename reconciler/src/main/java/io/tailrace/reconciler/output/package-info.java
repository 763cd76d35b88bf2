/** Writes row events to row topics, and refills a topic that has lost them. */
package io.tailrace.reconciler.output;
