package io.tailrace.agent.commitlog.segment;

import java.time.Duration;

/**
 * How to follow a node's log.
 *
 * @param readAhead whether to read sections that the index does not cover yet
 * @param hiddenFor how long an acknowledged write may stay out of the reader's sight: zero when reading ahead in
 *     memory-mapped segments
 * @param maxSectionBytes the most that one section can hold
 */
public record TailOptions(boolean readAhead, Duration hiddenFor, int maxSectionBytes) {}
