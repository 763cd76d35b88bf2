/** What a task needs of its Connect worker: topic metadata, the consumer's position, bounded polls and metrics. */
package io.tailrace.sink.common.worker;
