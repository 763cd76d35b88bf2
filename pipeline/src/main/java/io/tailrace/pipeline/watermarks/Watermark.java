package io.tailrace.pipeline.watermarks;

import io.tailrace.core.tables.TableName;

/**
 * One record of the watermark topic. It says that the events before an offset of a row topic's partition hold all that one
 * reconciler task has of the writes before a time.
 *
 * <p>An idle partition needs no further record. It names a <i>clock</i> instead, and each tick of that clock advances it.
 *
 * @param time in milliseconds
 * @param writers how many tasks write to the partition, each with records of its own. It is 1 unless the prefix's partition
 *     count has changed since the row topic was made
 * @param withheld how many of the table's rows the task keeps from the sinks. One of its records for the table has the count
 * @param clock {@link #NO_CLOCK}, or the id of the clock that it follows or is a tick of
 */
public record Watermark(
        Key key, TableName table, String topicId, long time, long offset, int writers, long withheld, long clock) {
    public static final long NO_CLOCK = 0;

    /** @param topic empty for a task's clock */
    public record Key(String topic, int partition, int task) {}

    public static Watermark tick(int task, long clock, long time) {
        return new Watermark(new Key("", 0, task), new TableName("", ""), "", time, 0, 0, 0, clock);
    }

    public boolean isTick() {
        return key.topic.isEmpty();
    }

    public Watermark following(long other) {
        return new Watermark(key, table, topicId, time, offset, writers, withheld, other);
    }
}
