package io.tailrace.verifier;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What to verify, and how.
 *
 * @param tables as keyspace.table; none stands for all that are captured
 * @param sinkNames of connectors; with no {@code sinkFiles} either, every sink that Connect has
 * @param share of the rows, above 0 and up to 1
 * @param timeout how long to wait for one stage of the pipeline to catch up, beside a sink's commit intervals
 * @param shown the most rows to name for each table and sink
 */
public record VerifyOptions(
        List<String> tables,
        List<String> sinkNames,
        List<Path> sinkFiles,
        double share,
        int rowsPerSecond,
        String consistency,
        Duration timeout,
        int shown,
        boolean repair) {
    public static final int DEFAULT_RATE = 25_000;
    public static final int DEFAULT_TIMEOUT_SECONDS = 120;
    public static final int DEFAULT_SHOWN = 20;

    /** Every row, with the defaults. */
    public static VerifyOptions whole(
            List<String> tables, List<String> sinkNames, List<Path> sinkFiles, boolean repair) {
        Duration timeout = Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS);
        return new VerifyOptions(tables, sinkNames, sinkFiles, 1, DEFAULT_RATE, "ALL", timeout, DEFAULT_SHOWN, repair);
    }

    /** Naming sinks and no table asks only about the tables that those sinks read. */
    boolean asksAboutEveryTableFound() {
        return !tables.isEmpty() || (sinkNames.isEmpty() && sinkFiles.isEmpty());
    }
}
