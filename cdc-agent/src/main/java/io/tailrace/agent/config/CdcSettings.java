package io.tailrace.agent.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The node's settings that decide what happens to {@code cdc_raw}. */
public record CdcSettings(long limitBytes, boolean blocksWrites, boolean logsStreams) {
    /** In {@code system_views.settings}, of 4.0 and of later releases. */
    public static final List<String> NAMES =
            List.of("cdc_total_space", "cdc_total_space_in_mb", "cdc_block_writes", "cdc_on_repair_enabled");

    /** @param running what the node says, which counts over a file that was edited since it started */
    public static CdcSettings of(CassandraYaml yaml, Map<String, String> running, Path cdcRaw) {
        CassandraYaml actual = yaml.overriddenBy(running);
        return new CdcSettings(actual.cdcTotalBytes(cdcRaw), !actual.dropsSegments(), actual.logsStreams());
    }
}
