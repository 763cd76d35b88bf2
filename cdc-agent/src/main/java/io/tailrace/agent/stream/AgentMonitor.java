package io.tailrace.agent.stream;

import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.support.metrics.FolderSize;
import io.tailrace.support.metrics.Monitored;
import io.tailrace.support.metrics.Scrape;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Says over HTTP how the agent is doing, from its start on, and whichever server is down. */
public final class AgentMonitor implements Monitored {
    public static final int USUAL_PORT = 9471;

    private record Connected(LocalNode node, Heartbeats heartbeats) {}

    private final OutageWaiter outages;
    private final InstantSource clock;
    private final long startedAt;
    private final LongAdder retries = new LongAdder();
    private volatile @Nullable SpoolSettings spool;
    private volatile @Nullable Connected connected;
    private volatile boolean running;

    public AgentMonitor(OutageWaiter outages, InstantSource clock) {
        this.outages = outages;
        this.clock = clock;
        this.startedAt = clock.millis();
    }

    /** Once there is a {@code cdc_raw}. */
    public void measure(SpoolSettings folders) {
        spool = folders;
    }

    /** Once the node has answered. */
    public void follow(LocalNode node, Heartbeats heartbeats) {
        connected = new Connected(node, heartbeats);
    }

    void running() {
        running = true;
    }

    public boolean isRunning() {
        return running;
    }

    void countRetry() {
        retries.increment();
    }

    private long caughtUpTo() {
        Connected known = connected;
        return known == null ? 0 : known.heartbeats().caughtUpTo();
    }

    @Override
    public Duration lag() {
        long caughtUpTo = caughtUpTo();
        return Duration.ofMillis(Math.max(0, clock.millis() - (caughtUpTo == 0 ? startedAt : caughtUpTo)));
    }

    @Override
    public Optional<String> problem(boolean lagsTooMuch) {
        Connected known = connected;
        if (known != null && !known.heartbeats().isCdcEnabled()) {
            return Optional.of("The node runs with cdc_enabled: false. Switch it on, and restart the node.");
        }
        long caughtUpTo = caughtUpTo();
        if (known != null && caughtUpTo != 0 && !lagsTooMuch) {
            return known.node().captures().impossible().stream().reduce((all, next) -> all + " " + next);
        }
        String state = caughtUpTo == 0
                ? "The agent has not caught up since its start, " + lag().toSeconds() + " s ago. "
                : "The agent is " + lag().toSeconds() + " s behind. ";
        return Optional.of(
                state + outages.present().orElse("It is working off a backlog, or Kafka does not acknowledge."));
    }

    @Override
    public void writeTo(Scrape scrape) {
        Connected known = connected;
        SpoolSettings disk = spool;
        if (known != null) {
            LocalNode node = known.node();
            scrape.gauge("tailrace_agent_node_info", "Always 1.")
                    .add(1, "node", node.id().toString(), "cassandra_cluster", node.cluster());
            node.metrics().writeTo(scrape);
        }
        if (disk != null) {
            scrape.gauge("tailrace_agent_cdc_raw_bytes", "Size of cdc_raw, as Cassandra counts it.")
                    .add((double) FolderSize.of(disk.folders().cdcRaw()));
            scrape.gauge("tailrace_agent_cdc_raw_limit_bytes", "The node's cdc_total_space.")
                    .add((double)
                            (known == null
                                    ? disk.cdcBytes()
                                    : known.heartbeats().cdcRawLimit()));
            scrape.gauge("tailrace_agent_spool_bytes", "Size of the spool.")
                    .add((double) FolderSize.of(disk.folders().spool()));
            scrape.gauge("tailrace_agent_spool_limit_bytes", "Maximum size of the spool.")
                    .add((double) disk.spoolBytes());
        }
        scrape.counter("tailrace_agent_retries_total", "Returns to the stored offsets, after a failed send or read.")
                .add(retries.doubleValue());
    }
}
