/** Takes each poll through a running task: checks, writes, outcomes and retries. */
package io.tailrace.sink.common.task;
