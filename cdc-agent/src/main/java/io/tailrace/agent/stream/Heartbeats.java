package io.tailrace.agent.stream;

import io.tailrace.agent.config.CassandraYaml;
import io.tailrace.agent.jmx.NodeStatePoller;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.metrics.FolderSize;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the agent tells the control topic of its progress. The log's thread makes them, and any may ask what they said. */
public final class Heartbeats {
    /** Some of the node's settings can be changed while it runs. */
    private final Interval settingsRefresh = new Interval(Duration.ofSeconds(30));

    private final LocalNode node;
    private final CassandraYaml yaml;
    private final CommitLogRelay.Log log;

    private final NodeStatePoller jmx;
    private final OutageWaiter outages;
    private final InstantSource clock = InstantSource.system();
    private final WrittenTables written = new WrittenTables(clock.millis());

    /** They cost two listings, and only operators read them. */
    private final Interval factsRefresh = new Interval(Duration.ofMillis(1900));

    final LogRate rate = new LogRate();

    private @Nullable NodeFacts facts;
    private volatile CassandraYaml running;
    private volatile boolean cdcEnabled = true;
    private volatile long caughtUpTo;
    private long publishedBytes;
    private long lastChangeAt;

    public Heartbeats(
            LocalNode node, CassandraYaml yaml, CommitLogRelay.Log log, NodeStatePoller jmx, OutageWaiter outages) {
        this.node = node;
        this.yaml = yaml;
        this.log = log;

        this.jmx = jmx;
        this.outages = outages;
        this.running = yaml;
    }

    /**
     * @param acknowledgedUpTo 0 if it is not known
     * @param hasLoss whether changes were lost, and the resync is not announced yet
     */
    Heartbeat next(long acknowledgedUpTo, boolean hasLoss) {
        cdcEnabled = !outages.await(node.session()::isCdcDisabled);
        if (settingsRefresh.tick(clock.millis())) {
            running = yaml.overriddenBy(outages.await(() -> node.session().settings(CassandraYaml.CDC_SETTINGS)));
        }
        if (factsRefresh.tick(clock.millis())) {
            facts = facts(clock.millis());
        }
        Set<UUID> peers = node.scope().peers();
        long askedAt = jmx.askedAt();
        Set<UUID> down =
                jmx.stateOf(node.id()).down().stream().filter(peers::contains).collect(Collectors.toSet());
        long now = clock.millis();
        long claimed = acknowledgedUpTo == 0 || hasLoss || !cdcEnabled ? caughtUpTo : acknowledgedUpTo;
        // One from before a step of the clock says nothing of what is logged after it.
        caughtUpTo = claimed > now ? 0 : claimed;
        // A peer that was down when the node was asked may have come back and taken writes since.
        long until = down.isEmpty() ? caughtUpTo : Math.min(caughtUpTo, askedAt);
        RecentWrites recent = written.at(now, node.captures().all().keySet(), node.metrics()::logged);
        return new Heartbeat(node.id(), now, until, peers, down, recent, facts);
    }

    private NodeFacts facts(long now) {
        long bytes = node.metrics().publishedBytes();
        lastChangeAt = bytes == publishedBytes ? lastChangeAt : now;
        publishedBytes = bytes;
        return new NodeFacts(
                yaml.broadcastNativeAddress().orElseGet(node.session()::address),
                lastChangeAt,
                FolderSize.of(log.folders().cdcRaw()),
                cdcRawLimit(),
                FolderSize.of(log.folders().spool()),
                cdcEnabled,
                !running.dropsSegments(),
                running.logsStreams(),
                log.options().hiddenFor().toMillis(),
                rate.bytesPerSecond());
    }

    long caughtUpTo() {
        return caughtUpTo;
    }

    boolean isCdcEnabled() {
        return cdcEnabled;
    }

    long cdcRawLimit() {
        return running.cdcTotalBytes(log.folders().cdcRaw());
    }
}
