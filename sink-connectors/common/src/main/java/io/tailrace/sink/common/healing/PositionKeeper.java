package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.common.state.ConfirmedRows;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps one partition's {@link PositionRecord}, with the set-aside and the confirmed rows that belong to it. */
final class PositionKeeper {
    final ConfirmedRows confirmations;
    private final TopicRecords state;
    private final PartitionCursor cursor;
    private final int partition;
    private final String replay;
    private final EndChase chase;
    private @Nullable String text;
    private @Nullable PositionRecord saved;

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
            chase = new EndChase(stored);
        } else {
            if (stored != null) {
                new ConfirmedRows(state, stored.replay(), partition, stored.pages()).discard();
                state.overwrite(state.setAsideKey(partition), null);
            }
            cursor.setAside.load(null);
            cursor.goTo(span.start());
            // The rows of earlier deletes are swept, unless the replay found none, and this partition then wrote some
            // under the one before.
            boolean missed = stored != null
                    && now - stored.reachedAt() > Math.max(retention, EndChase.FRESH_MILLIS)
                    && current.stale().isEmpty();
            chase = new EndChase(span.end(), now, missed);
        }
        confirmations = new ConfirmedRows(state, replay, partition, saved == null ? 0 : saved.pages());
    }

    /** False if the target is not as this left it: it was restored, or has gone on to another replay. */
    boolean matches(String replay, @Nullable String stored) {
        return this.replay.equals(replay) && Objects.equals(text, stored);
    }

    /** See {@link EndChase#observe}. Nothing may be under way. */
    void observe(long end, int round, long retention, long slack, long now) {
        chase.observe(cursor.here().orElse(-1), end, round, retention, slack, now);
    }

    boolean mayHaveMissed(long retention, long now) {
        return chase.mayHaveMissed(retention, now);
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
        PositionRecord position = chase.position(replay, offset, pages, cursor.setAside.size(), saved, retention);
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
