package io.tailrace.scylla;

import io.tailrace.cql.Throttle;
import io.tailrace.events.Origin;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the parts of one task share.
 *
 * @param remembered how many rows its slices keep in mind for the re-scan
 */
record Tools(
        ScyllaSettings settings,
        Share share,
        Cluster cluster,
        Catalog catalog,
        Jobs jobs,
        Outbox outbox,
        Publisher publisher,
        Parking parking,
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
