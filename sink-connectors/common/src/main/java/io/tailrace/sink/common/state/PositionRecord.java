package io.tailrace.sink.common.state;

/**
 * A partition's record in the target. It is written after all that it speaks of, so it may lag and never leads.
 *
 * @param replay the id of the {@link ReplayRecord} that it belongs to
 * @param offset the target has every event before it
 * @param reached the last end of the partition that was read up to
 * @param reachedAt when that was the end, in milliseconds
 * @param missed whether Kafka may have removed a delete before it was read
 * @param round the last one that it has answered; -1 for none
 * @param pages how many records of confirmed rows it has
 * @param setAside how many of its rows are set aside
 */
public record PositionRecord(
        String replay,
        long offset,
        long reached,
        long reachedAt,
        boolean missed,
        int round,
        int pages,
        long setAside) {}
