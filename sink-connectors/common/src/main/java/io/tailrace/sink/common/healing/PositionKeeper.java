package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.common.state.ConfirmedRows;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps one partition's {@link PositionRecord}, with the set-aside and the confirmed rows that belong to it. */
final class PositionKeeper {
    /** An older end does not show that the replay has met every row: compaction may have moved one beyond it. */
    private static final long FRESH_MILLIS = 60_000;

    private static final long IDLE_SAVE_MILLIS = 600_000;

    /** An end of the partition, when it was asked for, and which round reaching it answers. */
    private record Goal(long end, long at, int round) {}

    final ConfirmedRows confirmations;
    private final TopicRecords state;
    private final PartitionCursor cursor;
    private final int partition;
    private final String replay;
    private @Nullable String text;
    private @Nullable PositionRecord saved;
    private @Nullable Goal goal;
    private long reached;
    private long reachedAt;
    private boolean missed;
    private int round = -1;
    private boolean isResumed;

    /** Takes the cursor to where the target is: the stored position if that belongs to the replay, and otherwise the start. */
    PositionKeeper(
            TopicRecords state,
            PartitionCursor cursor,
            ReplayRecord current,
            @Nullable String text,
            Span span,
            long retention,
            long now) {
        this.state = state;
        this.cursor = cursor;
        this.partition = cursor.partition.partition();
        this.replay = current.id();
        this.text = text;
        PositionRecord stored = TopicRecords.parse(text, PositionRecord.class);
        if (stored != null && stored.replay().equals(replay)) {
            SetAsideRows.Stored aside = stored.setAside() == 0
                    ? null
                    : TopicRecords.parse(state.text(state.setAsideKey(partition)), SetAsideRows.Stored.class);
            cursor.setAside.load(aside != null && aside.replay().equals(replay) ? aside : null);
            // Kafka's offset may be the lower one: someone has asked for that.
            cursor.goTo(Math.max(
                    span.start(), Math.min(stored.offset(), cursor.here().orElse(Long.MAX_VALUE))));
            saved = stored;
            reached = stored.reached();
            reachedAt = stored.reachedAt();
            missed = stored.missed();
            round = stored.round();
            isResumed = true;
        } else {
            if (stored != null) {
                new ConfirmedRows(state, stored.replay(), partition, stored.pages()).discard();
                state.overwrite(state.setAsideKey(partition), null);
            }
            cursor.setAside.load(null);
            cursor.goTo(span.start());
            // A delete from before the replay need not be read: its row is swept.
            reached = span.end();
            reachedAt = now;
            // Unless the replay found no rows, and this partition then wrote some under the one before.
            missed = stored != null
                    && now - stored.reachedAt() > Math.max(retention, FRESH_MILLIS)
                    && current.stale().isEmpty();
        }
        confirmations = new ConfirmedRows(state, replay, partition, saved == null ? 0 : saved.pages());
    }

    /** False if the target is not as this left it: it was restored, or has gone on to another replay. */
    boolean matches(String replay, @Nullable String stored) {
        return this.replay.equals(replay) && Objects.equals(text, stored);
    }

    /**
     * Notes how far the cursor has come. Nothing may be under way.
     *
     * @param round that reaching this end answers; -1 if the topic is not whole
     * @param slack how long a sink that keeps up may take to show it, in milliseconds
     */
    void observe(long end, int round, long retention, long slack, long now) {
        long here = cursor.here().orElse(-1);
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
    boolean mayHaveMissed(long retention, long now) {
        return missed || now - reachedAt > retention;
    }

    /** False if the record is not the one that this left. */
    boolean save(ReplayRecord current, long here, long retention) {
        // After each rebalance a cursor is just behind its last transaction's marker, which is not worth a write.
        long offset = saved == null || cursor.setAside.isChanged() ? here : Math.max(here, saved.offset());
        if (current.done() && saved != null && saved.pages() > 0) {
            confirmations.discard();
        }
        int pages = current.done() ? 0 : confirmations.save();
        if (cursor.setAside.isChanged()) {
            state.overwrite(state.setAsideKey(partition), cursor.setAside.save(replay));
        }
        boolean isRecent = saved != null
                && saved.reached() == reached
                && reachedAt - saved.reachedAt() < Math.min(IDLE_SAVE_MILLIS, retention / 4);
        long at = saved != null && isRecent ? saved.reachedAt() : reachedAt;
        PositionRecord position =
                new PositionRecord(replay, offset, reached, at, missed, round, pages, cursor.setAside.size());
        if (position.equals(saved)) {
            return true;
        }
        String next = TopicRecords.format(position);
        if (!state.store().replace(state.positionKey(partition), text, next)) {
            return false;
        }
        text = next;
        saved = position;
        return true;
    }
}
