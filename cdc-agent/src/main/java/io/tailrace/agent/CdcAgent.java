package io.tailrace.agent;

import io.tailrace.agent.commitlog.GapDetector;
import io.tailrace.agent.commitlog.OffsetStore;
import io.tailrace.agent.commitlog.ReadAheadGuard;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.config.CassandraYaml;
import io.tailrace.agent.config.SnapshotSettings;
import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.disk.AgentLock;
import io.tailrace.agent.imports.ImportDetector;
import io.tailrace.agent.imports.TableActivity;
import io.tailrace.agent.jmx.NodeStatePoller;
import io.tailrace.agent.parked.AutoReplay;
import io.tailrace.agent.spool.SegmentRetention;
import io.tailrace.agent.spool.SpoolMarker;
import io.tailrace.agent.spool.Spooler;
import io.tailrace.agent.stream.AgentMonitor;
import io.tailrace.agent.stream.CommitLogRelay;
import io.tailrace.agent.stream.Heartbeats;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.SchemaHistory;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.agent.threads.PeriodicTask;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.MetricsServer;
import io.tailrace.support.metrics.ThreadGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's agent, from its start to its stop. It waits for every server, also at the start: Cassandra refuses writes and
 * streams once {@code cdc_raw} is full, and only a running agent makes room there.
 */
public final class CdcAgent {
    private static final Logger LOG = LoggerFactory.getLogger(CdcAgent.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);
    /** A mutation takes up to half a segment, and is copied several times on its way to Kafka. */
    private static final int HEAP_PER_SEGMENT = 7;

    private final AgentSettings settings;
    private final Function<PipelineSettings, Producer<byte[], byte[]>> producers;
    private final InstantSource clock = InstantSource.system();
    private final SnapshotSettings snapshotSettings;
    private final OutageWaiter outages = new OutageWaiter();
    private final AgentMonitor monitor = new AgentMonitor(outages, clock);
    private final CountDownLatch ended = new CountDownLatch(1);

    CdcAgent(AgentSettings settings, Function<PipelineSettings, Producer<byte[], byte[]>> producers) {
        this.settings = settings;
        this.producers = producers;
        this.snapshotSettings = SnapshotSettings.of(settings.pipeline());
    }

    /**
     * Runs until the JVM is told to end.
     *
     * @throws SetupException for anything that the operator must fix
     */
    public static void run(Path config) {
        CdcAgent agent = new CdcAgent(AgentSettings.load(config), KafkaClients::producer);
        Thread worker = Thread.currentThread();
        ThreadGuard.install();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> agent.stop(worker), "agent-stop"));
        agent.work();
    }

    void work() {
        try {
            CassandraYaml yaml = settings.yaml();
            yaml.requireReadableLog();
            settings.filter();
            try (NodeSession session = settings.session(yaml);
                    AgentLock unusedState = new AgentLock(settings.stateDir(), AgentSettings.STATE_DIR);
                    MetricsServer unused =
                            MetricsServer.start(settings.pipeline(), "agent", AgentMonitor.USUAL_PORT, monitor)) {
                // Cassandra makes the folder at its first start. If that is over, the path is wrong.
                outages.await(() -> settings.hasCdcRaw(yaml) ? true : session.status());
                spoolAndPublish(yaml, session);
            }
            LOG.info("Agent has stopped");
        } catch (IOException e) {
            throw new SetupException(
                    "Cannot write to " + settings.stateDir() + " (" + e.getMessage() + "). Make room there.", e);
        } catch (RuntimeException e) {
            if (!outages.isStopping()) {
                throw e;
            }
        } finally {
            ended.countDown();
        }
    }

    private void spoolAndPublish(CassandraYaml yaml, NodeSession session) throws IOException {
        SpoolSettings spool = SpoolSettings.of(settings, yaml);
        SegmentFolders folders = spool.folders();
        Path stateDir = settings.stateDir();
        try (AgentLock unusedLog = new AgentLock(folders.cdcRaw(), AgentSettings.CDC_RAW);
                AgentLock unusedSpool = new AgentLock(folders.spool(), SpoolSettings.DIR);
                NodeStatePoller jmx = new NodeStatePoller(snapshotSettings.jmx())) {
            GapDetector gaps = new GapDetector(stateDir, folders, yaml.dropsSegments(), clock);
            OffsetStore offsets = new OffsetStore(stateDir);
            TailOptions options = settings.tailOptions(yaml);
            SegmentRetention retention =
                    new SegmentRetention(stateDir, snapshotSettings.wantsFirstSnapshot(), jmx, gaps);
            monitor.measure(spool);
            try (ReadAheadGuard readAhead = new ReadAheadGuard(stateDir, folders, options, gaps::noteLoss);
                    Spooler unused =
                            new Spooler(spool, retention, new SpoolMarker(stateDir, folders, gaps::noteLoss))) {
                LocalNode node = awaitServers(session, retention);
                publish(node, yaml, new CommitLogRelay.Log(folders, options, offsets, gaps, readAhead), jmx);
            }
        }
    }

    private void publish(LocalNode node, CassandraYaml yaml, CommitLogRelay.Log log, NodeStatePoller jmx)
            throws IOException {
        warnOfRisks(node, yaml);
        Heartbeats heartbeats = new Heartbeats(node, yaml, log, jmx, outages);
        monitor.follow(node, heartbeats);
        TableActivity activity = new TableActivity(settings.session(yaml), snapshotSettings.jmx());
        try (ImportDetector imports = new ImportDetector(node, log.folders(), activity, jmx::state);
                PeriodicTask unusedReplay = new PeriodicTask("parked", new AutoReplay(settings, node)::pass)) {
            new CommitLogRelay(settings, producers, node, log, imports, heartbeats, monitor, outages).run();
        }
    }

    private LocalNode awaitServers(NodeSession session, SegmentRetention retention) throws IOException {
        outages.await(session::status);
        outages.await(() -> {
            settings.pipeline().registry().check();
            return true;
        });
        if (retention.isNew()) {
            outages.await(() -> Topics.open(settings.pipeline())).close();
        }
        retention.begin();
        LocalNode node = outages.await(() -> LocalNode.inspect(settings, session, clock));
        node.history().store();
        return node;
    }

    private static void warnOfRisks(LocalNode node, CassandraYaml yaml) {
        List<Pattern> unused = node.filter()
                .unusedExclusions(node.history().tables().stream()
                        .map(SchemaHistory.KnownTable::definition)
                        .toList());
        if (!unused.isEmpty()) {
            LOG.warn("No column matches {} in {}. Check the spelling.", unused, AgentSettings.COLUMN_EXCLUDE);
        }
        if (yaml.dropsSegments()) {
            LOG.warn(
                    "With cdc_block_writes: false, Cassandra deletes unread changes when cdc_raw is full, and every table is then resynced");
        }
        long neededHeap = HEAP_PER_SEGMENT * yaml.segmentBytes();
        if (neededHeap > Runtime.getRuntime().maxMemory()) {
            LOG.warn(
                    "The node's commit log segments allow mutations that this heap may not hold. Give the agent more than -Xmx{}m",
                    neededHeap >> 20);
        }
    }

    boolean isRunning() {
        return monitor.isRunning();
    }

    /** Asks the worker to stop, interrupts it if it is stuck on a server, and waits for its last checkpoint. */
    void stop(Thread worker) {
        outages.stop();
        try {
            if (!ended.await(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                worker.interrupt();
                if (!ended.await(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                    LOG.warn("Stopping without a last checkpoint: the next start repeats a few changes");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
