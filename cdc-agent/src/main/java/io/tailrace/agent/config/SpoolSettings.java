package io.tailrace.agent.config;

import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.pipeline.config.PipelineSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/**
 * The part of an agent's settings that concerns the spool.
 *
 * @param cdcBytes the node's {@code cdc_total_space}
 * @param drops whether a full spool loses its oldest segments; otherwise {@code cdc_raw} fills
 */
public record SpoolSettings(SegmentFolders folders, long cdcBytes, long spoolBytes, boolean drops) {
    public static final String DIR = "commit.log.relocation.dir";
    public static final String MAX_BYTES = "commit.log.relocation.max.bytes";
    public static final String WHEN_FULL = "commit.log.relocation.full.policy";

    static ConfigDef define(ConfigDef definition) {
        return definition
                .define(
                        DIR,
                        STRING,
                        null,
                        Importance.MEDIUM,
                        "Folder of the spool, to which unread segments move once cdc_raw is half full. By default it is the folder"
                                + " spool in offset.backing.store.dir.")
                .define(
                        MAX_BYTES,
                        LONG,
                        16L << 30,
                        Range.atLeast(0),
                        Importance.MEDIUM,
                        "Maximum size of the spool, in bytes.")
                .define(
                        WHEN_FULL,
                        STRING,
                        "drop",
                        Importance.HIGH,
                        "What to do when the spool is full: drop deletes the oldest unread segments and resyncs every table"
                                + " afterwards; hold keeps every change and lets cdc_raw fill, so that Cassandra refuses writes.");
    }

    public static SpoolSettings of(AgentSettings agent, CassandraYaml yaml) {
        PipelineSettings settings = agent.pipeline();
        Path cdcRaw = agent.cdcRaw(yaml);
        Path spool = settings.has(DIR) ? settings.path(DIR) : agent.stateDir().resolve("spool");
        if (spool.startsWith(cdcRaw) || spool.equals(agent.stateDir())) {
            throw settings.problem(
                    DIR, "must be a folder of its own, and outside cdc_raw, where Cassandra would count it.");
        }
        String policy = settings.string(WHEN_FULL).toLowerCase(Locale.ROOT);
        if (!List.of("hold", "drop").contains(policy)) {
            throw settings.problem(WHEN_FULL, "must be hold or drop.");
        }
        return new SpoolSettings(
                new SegmentFolders(cdcRaw, spool),
                yaml.cdcTotalBytes(cdcRaw),
                settings.longValue(MAX_BYTES),
                policy.equals("drop"));
    }
}
