package io.tailrace.agent.commitlog.segment;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Receives the contents of segments. Positions count bytes before compression, and buffers are only lent. */
public interface EntryHandler {
    /** Called once the bytes of the calls that follow are known to be in the log. */
    void beforeEntries() throws IOException;

    /** A mutation whose checksums hold. */
    void mutation(SegmentName segment, long position, ByteBuffer body) throws IOException;

    /** Bytes that Cassandra has finished writing and that fail a check. Reading goes on after them. */
    void damage(SegmentName segment, long position, String problem, ByteBuffer bytes) throws IOException;
}
