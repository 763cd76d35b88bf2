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

/** Says over HTTP how the agent fares, from its start on, and whichever server is away. */
public final class AgentMonitor implements Monitored {
    public static final int USUAL_PORT = 9471;

    private record Met(LocalNode node, Heartbeats heartbeats) {}

    private final OutageWaiter outages;
    private final InstantSource clock;
    private final long startedAt;
    private final LongAdder rewinds = new LongAdder();
    private volatile @Nullable SpoolSettings spool;
    private volatile @Nullable Met met;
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
        met = new Met(node, heartbeats);
    }

    void running() {
        running = true;
    }

    public boolean isRunning() {
        return running;
    }

    void wentBack() {
        rewinds.increment();
    }

    private long caughtUpTo() {
        Met known = met;
        return known == null ? 0 : known.heartbeats().caughtUpTo();
    }

    @Override
    public Duration lag() {
        long caughtUpTo = caughtUpTo();
        return Duration.ofMillis(Math.max(0, clock.millis() - (caughtUpTo == 0 ? startedAt : caughtUpTo)));
    }

    @Override
    public Optional<String> problem(boolean lagsTooMuch) {
        Met known = met;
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
        Met known = met;
        SpoolSettings disk = spool;
        if (known != null) {
            LocalNode node = known.node();
            scrape.gauge("tailrace_agent_node_info", "Always 1.")
                    .add(1, "node", node.id().toString(), "cassandra_cluster", node.cluster());
            node.counters().writeTo(scrape);
        }
        if (disk != null) {
            scrape.gauge("tailrace_agent_cdc_raw_bytes", "What cdc_raw holds, as Cassandra counts it.")
                    .add((double) FolderSize.of(disk.folders().cdcRaw()));
            scrape.gauge("tailrace_agent_cdc_raw_limit_bytes", "The node's cdc_total_space.")
                    .add((double)
                            (known == null
                                    ? disk.cdcBytes()
                                    : known.heartbeats().cdcRawLimit()));
            scrape.gauge("tailrace_agent_spool_bytes", "What the spool holds.")
                    .add((double) FolderSize.of(disk.folders().spool()));
            scrape.gauge("tailrace_agent_spool_limit_bytes", "The most that it may hold.")
                    .add((double) disk.spoolBytes());
        }
        scrape.counter("tailrace_agent_retries_total", "Returns to the stored offsets, after a failed send or read.")
                .add(rewinds.doubleValue());
    }
}
