package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.state.PositionRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a cursor toward the end of its partition, to tell when it has met every row, and whether it may have missed a delete. */
public final class EndChase {
    /** An older end does not show that the replay has met every row: compaction may have moved one beyond it. */
    static final long FRESH_MILLIS = 60_000;

    private static final long IDLE_SAVE_MILLIS = 600_000;

    /** An end of the partition, when it was asked for, and which round reaching it answers. */
    private record Goal(long end, long at, int round) {}

    private @Nullable Goal goal;
    private long reached;
    private long reachedAt;
    private boolean missed;
    private int round = -1;
    private boolean isResumed;

    /** From the partition's start. A delete from before this end need not be read. */
    public EndChase(long end, long now, boolean missed) {
        this.reached = end;
        this.reachedAt = now;
        this.missed = missed;
    }

    public EndChase(PositionRecord stored) {
        this(stored.reached(), stored.reachedAt(), stored.missed());
        round = stored.round();
        isResumed = true;
    }

    /**
     * @param round that reaching this end answers; -1 if the topic is not whole
     * @param slack how long a sink that keeps up may take to show it, in milliseconds
     */
    public void observe(long here, long end, int round, long retention, long slack, long now) {
        Goal next = new Goal(end, now, round);
        for (Goal each : goal == null ? List.of(next) : List.of(goal, next)) {
            if (here < each.end()) {
                goal = each;
                return;
            }
            missed |= each.end() > reached && now - reachedAt > (isResumed ? retention : Math.max(retention, slack));
            isResumed = false;
            reached = each.end();
            reachedAt = each.at();
            if (now - each.at() <= FRESH_MILLIS) {
                this.round = Math.max(this.round, each.round());
            }
        }
        goal = null;
    }

    /** Whether Kafka may have removed a delete before it was read. That is settled when the cursor reaches the end. */
    public boolean mayHaveMissed(long retention, long now) {
        return missed || now - reachedAt > retention;
    }

    /** While the partition is idle, it equals the saved one for minutes, which spares a write. */
    public PositionRecord position(
            String replay, long offset, int pages, long setAside, @Nullable PositionRecord saved, long retention) {
        boolean isRecent = saved != null
                && saved.reached() == reached
                && reachedAt - saved.reachedAt() < Math.min(IDLE_SAVE_MILLIS, retention / 4);
        long at = saved != null && isRecent ? saved.reachedAt() : reachedAt;
        return new PositionRecord(replay, offset, reached, at, missed, round, pages, setAside);
    }
}
