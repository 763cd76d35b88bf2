package io.tailrace.scylla.cluster;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.support.errors.TailraceException;
import java.util.Map;
import java.util.NavigableSet;
import java.util.UUID;

/** A listed table as ScyllaDB has it at one moment. */
public sealed interface CdcTable {
    /** The nodes agree that there is none. */
    record Missing() implements CdcTable {}

    /** It could not be read this time. Nothing is lost by waiting. */
    record Unknown(TailraceException failure) implements CdcTable {}

    /** It has no log that can be used. */
    record Refused(TableDefinition table, CaptureStop stop) implements CdcTable {}

    /**
     * @param logTtl in milliseconds; 0 if the log is kept for ever
     * @param defaultTtl the table's, in seconds
     * @param options the table's, but for {@code cdc}
     * @param truncatedAt the latest TRUNCATE of the table or its log, in milliseconds by a node's clock; 0 if there was none
     * @param starts when each set of streams takes over, in milliseconds
     * @param seenAt no set that had been announced by then is missing
     */
    record Ready(
            TableDefinition table,
            UUID logId,
            long logTtl,
            int defaultTtl,
            Map<String, ByteString> options,
            long truncatedAt,
            StreamSets streams,
            NavigableSet<Long> starts,
            long seenAt)
            implements CdcTable {}
}
