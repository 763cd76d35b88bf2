/** A task's assigned partitions: where each is read, which are paused, and which of their rows are set aside. */
package io.tailrace.sink.common.assignment;
