package io.tailrace.sink.common.assignment;

import io.tailrace.pipeline.topics.SinkNote;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's partitions of one row topic, which wait together while their table is blocked. */
public final class AssignedTopic {
    private static final Logger LOG = LoggerFactory.getLogger(AssignedTopic.class);

    /** Each try may hold up the other tables for a second or two. */
    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    private static final long DEFER_MILLIS = 100;

    public final String topic;
    public final Map<Integer, PartitionCursor> cursors = new TreeMap<>();
    private final long firstPauseMillis;
    private final Set<TopicPartition> paused = new HashSet<>();
    private String blocked = "";
    private String healingFailure = "";
    private String replaying = "";
    private String unswept = "";
    private long watermark = SinkNote.UNTOLD;
    private long pauseMillis;
    private long resumeAt;
    private boolean isWaiting;

    AssignedTopic(String topic, Duration firstPause) {
        this.topic = topic;
        this.firstPauseMillis = firstPause.toMillis();
    }

    /** @param firstOffsets of the records that were not written, of this topic and others */
    public void block(String reason, Map<TopicPartition, Long> firstOffsets, long now) {
        for (PartitionCursor cursor : cursors.values()) {
            Long first = firstOffsets.get(cursor.partition);
            if (first != null) {
                cursor.goBack(first);
            }
        }
        if (!reason.equals(blocked)) {
            LOG.warn("{} is paused, and the other tables continue. {}", topic, reason);
        }
        blocked = reason;
        if (!isWaiting) {
            pauseMillis = Math.max(firstPauseMillis, Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS));
            resumeAt = now + pauseMillis;
            isWaiting = true;
        }
    }

    /** Waits a moment for a check of the target, which is no fault. */
    public void defer(long now) {
        if (!isWaiting) {
            resumeAt = now + DEFER_MILLIS;
            isWaiting = true;
        }
    }

    /** A write of the table has gone through. */
    public void unblock() {
        if (!isWaiting && !blocked.isEmpty()) {
            LOG.info("{} has resumed", topic);
            blocked = "";
            pauseMillis = 0;
        }
    }

    public boolean isWaiting() {
        return isWaiting;
    }

    /** What keeps the table from being checked or swept, though it may be written. Empty for nothing. */
    public void healingFailure(String reason) {
        if (!reason.isEmpty() && !reason.equals(healingFailure)) {
            LOG.warn("Cannot heal {} for now. {}", topic, reason);
        }
        healingFailure = reason;
    }

    /** Why the table keeps rows that a sweep has found; empty if it does not. */
    public void unswept(String reason) {
        if (!reason.isEmpty() && !reason.equals(unswept)) {
            LOG.warn("{}", reason);
        }
        unswept = reason;
    }

    public void replaying(String reason) {
        replaying = reason;
    }

    /** See {@link SinkNote#watermark}. One that was told stands until a later one is. */
    public void watermark(long time) {
        watermark = time == SinkNote.UNTOLD ? time : Math.max(watermark, time);
    }

    void seek(SinkTaskContext context, long now) {
        cursors.values().forEach(cursor -> cursor.seek(context));
        isWaiting &= now < resumeAt;
        if (isWaiting) {
            partitions().stream().filter(paused::add).forEach(context::pause);
        } else if (!paused.isEmpty()) {
            paused.forEach(context::resume);
            paused.clear();
        }
    }

    /** Returns whether Connect has it as paused. */
    boolean remove(TopicPartition partition) {
        cursors.remove(partition.partition());
        return paused.remove(partition);
    }

    /** @param outage why the whole target is unavailable; empty if it is not */
    SinkNote note(PartitionCursor cursor, String outage) {
        return new SinkNote(
                cursor.setAside.size(),
                cursor.setAside.reason(),
                outage.isEmpty() ? problem() : outage,
                replaying,
                cursor.partition.partition() == 0 ? watermark : SinkNote.UNTOLD);
    }

    /** Why the table cannot be written, checked or swept; empty if it can. */
    public String problem() {
        return !blocked.isEmpty() ? blocked : !healingFailure.isEmpty() ? healingFailure : unswept;
    }

    boolean isReplaying() {
        return !replaying.isEmpty();
    }

    public long setAsideRows() {
        return cursors.values().stream()
                .mapToLong(cursor -> cursor.setAside.size())
                .sum();
    }

    public List<TopicPartition> partitions() {
        return cursors.values().stream().map(cursor -> cursor.partition).toList();
    }
}
