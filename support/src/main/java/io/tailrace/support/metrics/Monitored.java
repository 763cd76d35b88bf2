package io.tailrace.support.metrics;

import java.time.Duration;
import java.util.Optional;

/**
 * A service as its {@link MetricsServer} sees it. The methods run on the server's threads, and must answer while the
 * service's own are stuck on Kafka or Cassandra.
 */
public interface Monitored {
    /** How far behind the present it is. Until it knows, the time since its start. */
    Duration lag();

    /**
     * Why changes are not flowing, in one line; empty if they are.
     *
     * @param lagsTooMuch whether {@link #lag} is over the operator's limit
     */
    Optional<String> problem(boolean lagsTooMuch);

    void writeTo(Scrape scrape);
}
