package io.tailrace.sink.common.write;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;

/**
 * Guesses when a target has none of a batch's rows, as in a snapshot or a rebuild. A target takes such rows much faster
 * than it compares versions. A wrong guess changes nothing, and the batch is then written the usual way. Guesses are wrong
 * all through a replay, so each wrong one doubles the wait for the next.
 */
public final class NewRowPredictor {
    private static final int FEWEST_ROWS = 100;
    private static final int LONGEST_WAIT = 1024;

    private int wait;
    private int left;

    /** If it says yes, the guess counts as wrong until {@link #settle} says otherwise: it may be what breaks the connection. */
    public boolean areLikely(List<SinkEvent> events) {
        if (events.size() < FEWEST_ROWS || !events.stream().allMatch(SinkEvent::isInsert) || left-- > 0) {
            return false;
        }
        wait = Math.min(LONGEST_WAIT, 2 * wait + 1);
        left = wait;
        return true;
    }

    /** Returns whether the guess was right. */
    public boolean settle(boolean wereNew) {
        if (wereNew) {
            wait = 0;
            left = 0;
        }
        return wereNew;
    }
}
