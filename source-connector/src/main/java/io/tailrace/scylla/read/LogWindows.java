package io.tailrace.scylla.read;

import io.tailrace.scylla.config.ScyllaSettings;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which stretch of time to read next in one slice of a log. The log is ordered by timestamp and not by arrival, so
 * each stretch is read twice: just behind the present, and for good once late writes have had time to arrive. A backlog
 * is read once. Times are in milliseconds, and a window ends before its {@code until}.
 */
final class LogWindows {
    /** In the place of a set of streams, before the first one starts. */
    static final long NO_STREAMS = Long.MIN_VALUE;

    private static final int RESCANS_PER_WINDOW = 6;
    private static final long MAX_WIDTH = Duration.ofDays(3650).toMillis();

    /** @param streams when its set of streams starts */
    record Window(long streams, long from, long until, boolean isFinal) {}

    private final ScyllaSettings.Timing timing;
    private long settled;
    private long head;
    private long width;
    private boolean wasFinal;

    LogWindows(ScyllaSettings.Timing timing, long from) {
        this.timing = timing;
        this.settled = from;
        this.head = from;
        this.width = timing.width();
    }

    /** All before it has been read for good. */
    long settled() {
        return settled;
    }

    /** All before it has been read at least once. */
    long head() {
        return head;
    }

    /**
     * Null while nothing is due.
     *
     * @param seenAt when the starts were read. Nothing settles on an older word, or a new set of streams could be missed.
     */
    @Nullable
    Window next(NavigableSet<Long> starts, long seenAt, long now) {
        long horizon = seenAt - timing.rescan();
        long step = Math.max(timing.interval(), timing.rescan() / RESCANS_PER_WINDOW);
        long present = now - timing.confidence();
        boolean isFinalDue = horizon - settled >= step;
        boolean isHeadDue = present - head >= timing.interval() && horizon - head < step;
        if (isHeadDue && (wasFinal || !isFinalDue)) {
            return window(starts, head, present, false);
        }
        return isFinalDue ? window(starts, settled, Math.min(horizon, settled + width), true) : null;
    }

    private static Window window(NavigableSet<Long> starts, long from, long until, boolean isFinal) {
        long end = Math.min(until, Objects.requireNonNullElse(starts.higher(from), Long.MAX_VALUE));
        return new Window(Objects.requireNonNullElse(starts.floor(from), NO_STREAMS), from, end, isFinal);
    }

    void finish(Window window, boolean wasEmpty) {
        wasFinal = window.isFinal();
        head = Math.max(head, window.until());
        if (window.isFinal()) {
            settled = window.until();
            width = wasEmpty ? Math.min(MAX_WIDTH, 2 * width) : timing.width();
        }
    }
}
