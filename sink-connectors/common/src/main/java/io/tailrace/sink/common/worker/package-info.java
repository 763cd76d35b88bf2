/** What a task needs of its Connect worker: topic metadata, the consumer's position, bounded polls, commits and metrics. */
package io.tailrace.sink.common.worker;
