package io.tailrace.scylla.read;

import io.tailrace.cql.Throttle;
import io.tailrace.events.Origin;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.CheckpointStore;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.scylla.task.TaskPublisher;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the parts of one task share.
 *
 * @param remembered how many rows its slices keep in mind for the re-scan
 */
public record TaskServices(
        ScyllaSettings settings,
        TaskShare share,
        ScyllaCluster cluster,
        ScyllaCatalog catalog,
        QueryPool queries,
        TaskPublisher publisher,
        CheckpointStore checkpoints,
        Throttle throttle,
        AtomicInteger remembered,
        SourceMetrics metrics,
        InstantSource clock) {
    Origin origin(String file, long position, long generation, boolean isSnapshot) {
        return new Origin(
                catalog.schema().clusterName(), share.node().toString(), file, position, generation, isSnapshot);
    }

    /** The end of a SELECT whose rows nobody will want again. */
    String bypassCache() {
        return catalog.schema().isScylla() ? " BYPASS CACHE" : "";
    }

    int fetchSize() {
        return settings.values().integer(ScyllaSettings.FETCH_SIZE);
    }
}
