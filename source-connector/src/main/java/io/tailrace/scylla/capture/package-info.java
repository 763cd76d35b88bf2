/** A task's main loop: starts and stops each table, decides on resyncs, and announces generations. */
package io.tailrace.scylla.capture;
