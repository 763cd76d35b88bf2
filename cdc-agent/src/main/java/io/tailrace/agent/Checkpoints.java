package io.tailrace.agent;

import io.tailrace.agent.segment.CommitLogTailer;
import io.tailrace.agent.segment.Progress;
import io.tailrace.agent.segment.SegmentName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Upholds <b>Acknowledged first</b>: Kafka acknowledges, then the offsets are stored, and only then a segment goes. */
final class Checkpoints {
    private final Outbox outbox;
    private final OffsetStore offsets;
    private final CommitLogTailer tailer;
    private final SegmentWatch watch;
    private final List<SegmentName> done = new ArrayList<>();
    private Map<Long, Long> positions;
    private long caughtUpTo;

    Checkpoints(Outbox outbox, OffsetStore offsets, CommitLogTailer tailer, SegmentWatch watch) {
        this.watch = watch;
        this.outbox = outbox;
        this.offsets = offsets;
        this.tailer = tailer;
        this.positions = offsets.positions();
    }

    /** Takes note of what has been acknowledged. */
    private void collect() {
        for (Progress progress = outbox.nextAcknowledged(); progress != null; progress = outbox.nextAcknowledged()) {
            positions = progress.positions();
            done.addAll(progress.done());
            caughtUpTo = progress.readUpTo();
        }
    }

    void commit() throws IOException {
        collect();
        offsets.store(positions);
        watch.forget(done);
        for (SegmentName segment : done) {
            tailer.delete(segment);
        }
        done.clear();
    }

    /** The time before which all that the node logged is in Kafka; 0 until that is known. It follows a clock that steps back. */
    long caughtUpTo() {
        return caughtUpTo;
    }
}
