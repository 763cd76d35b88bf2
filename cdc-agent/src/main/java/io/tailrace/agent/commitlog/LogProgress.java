package io.tailrace.agent.commitlog;

import io.tailrace.agent.commitlog.segment.SegmentName;
import java.util.List;
import java.util.Map;

/**
 * How far the log has been handed over.
 *
 * @param positions the file position reached in each segment, by id
 * @param done the segments that were read to their end since the previous progress
 * @param readUpTo the time, in milliseconds, before which all that the node logged has been read; 0 until known
 * @param more whether more is waiting to be read
 */
public record LogProgress(Map<Long, Long> positions, List<SegmentName> done, long readUpTo, boolean more) {}
