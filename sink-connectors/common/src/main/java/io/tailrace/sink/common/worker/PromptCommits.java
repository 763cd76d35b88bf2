package io.tailrace.sink.common.worker;

import java.time.InstantSource;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * Has offsets committed within a second of their records landing. Left alone, a worker commits once a minute, and
 * whoever reads a sink's lag from its offsets would take a healthy one to be that far behind.
 */
public final class PromptCommits {
    private static final long INTERVAL_MILLIS = 1000;

    private final InstantSource clock;
    private boolean isOwed;
    private long requestedAt;

    public PromptCommits(InstantSource clock) {
        this.clock = clock;
    }

    /** A worker calls {@code put} after every poll, also one that found nothing, and the task keeps polls short. */
    public void afterPut(SinkTaskContext context, boolean hadRecords) {
        isOwed |= hadRecords;
        if (!isOwed) {
            return;
        }
        long now = clock.millis();
        long waited = Math.abs(now - requestedAt);
        if (waited >= INTERVAL_MILLIS) {
            context.requestCommit();
            requestedAt = now;
            isOwed = false;
        }
    }
}
