package io.tailrace.agent.stream;

import io.tailrace.agent.commitlog.LogProgress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How fast the node writes its commit log, over the last five to ten minutes. A backlog counts over the time in which it was logged. */
final class LogRate {
    private static final long WINDOW_MILLIS = 300_000;

    /** All that was logged before the time makes so many bytes. */
    private record Mark(long time, long bytes) {}

    private Map<Long, Long> positions = Map.of();
    private long bytes;
    private @Nullable Mark oldest;
    private Mark next = new Mark(0, 0);
    private Mark latest = next;

    void take(LogProgress progress) {
        progress.positions()
                .forEach((segment, position) -> bytes += Math.max(0, position - positions.getOrDefault(segment, 0L)));
        positions = progress.positions();
        long time = progress.readUpTo();
        if (time == 0 || time < latest.time) {
            oldest = null;
            latest = new Mark(0, bytes);
        } else if (time > latest.time) {
            latest = new Mark(time, bytes);
            if (oldest == null || time - next.time >= WINDOW_MILLIS) {
                oldest = oldest == null ? latest : next;
                next = latest;
            }
        }
    }

    /** 0 until it is known. */
    long bytesPerSecond() {
        long millis = oldest == null ? 0 : latest.time - oldest.time;
        return oldest == null || millis < 1000 ? 0 : (latest.bytes - oldest.bytes) * 1000 / millis;
    }
}
