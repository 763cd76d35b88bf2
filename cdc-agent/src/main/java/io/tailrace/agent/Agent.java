package io.tailrace.agent;

import io.tailrace.agent.segment.SegmentFolders;
import io.tailrace.agent.segment.TailOptions;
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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's agent, from its start to its stop. It waits for every server, also at the start: Cassandra refuses writes and
 * streams once {@code cdc_raw} is full, and only a running agent makes room there.
 */
public final class Agent {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    private static final Duration FAREWELL = Duration.ofSeconds(5);
    /** A mutation takes up to half a segment, and is copied several times on its way to Kafka. */
    private static final int HEAP_PER_SEGMENT = 7;

    private final AgentSettings settings;
    private final Function<PipelineSettings, Producer<byte[], byte[]>> producers;
    private final InstantSource clock = InstantSource.system();
    private final SnapshotSettings snapshotSettings;
    private final Outages outages = new Outages();
    private final AgentMonitor monitor = new AgentMonitor(outages, clock);
    private final CountDownLatch ended = new CountDownLatch(1);

    Agent(AgentSettings settings, Function<PipelineSettings, Producer<byte[], byte[]>> producers) {
        this.settings = settings;
        this.producers = producers;
        this.snapshotSettings = SnapshotSettings.of(settings.pipeline());
    }

    /**
     * Runs until the JVM is told to end.
     *
     * @throws SetupException for anything that the operator must put right
     */
    public static void run(Path config) {
        Agent agent = new Agent(AgentSettings.load(config), KafkaClients::producer);
        Thread worker = Thread.currentThread();
        ThreadGuard.install();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> agent.stop(worker), "agent-stop"));
        agent.work();
    }

    void work() {
        try {
            CassandraYaml yaml = settings.yaml();
            yaml.requireReadableLog();
            settings.selection();
            try (NodeSession session = settings.session(yaml);
                    AgentLock unusedState = new AgentLock(settings.stateDir(), AgentSettings.STATE_DIR);
                    MetricsServer unused =
                            MetricsServer.start(settings.pipeline(), "agent", AgentMonitor.USUAL_PORT, monitor)) {
                // Cassandra makes the folder at its first start. If that is over, the path is wrong.
                outages.await(() -> settings.hasCdcRaw(yaml) ? true : session.status());
                keepRoomAndPublish(yaml, session);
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

    private void keepRoomAndPublish(CassandraYaml yaml, NodeSession session) throws IOException {
        SpoolSettings spool = SpoolSettings.of(settings, yaml);
        SegmentFolders folders = spool.folders();
        Path stateDir = settings.stateDir();
        try (AgentLock unusedLog = new AgentLock(folders.cdcRaw(), AgentSettings.CDC_RAW);
                AgentLock unusedSpool = new AgentLock(folders.spool(), SpoolSettings.DIR);
                NodeWatch jmx = new NodeWatch(snapshotSettings.jmx())) {
            SegmentWatch watch = new SegmentWatch(stateDir, folders, yaml.dropsSegments(), clock);
            OffsetStore offsets = new OffsetStore(stateDir);
            TailOptions options = settings.tailOptions(yaml);
            SegmentNeeds needs = new SegmentNeeds(stateDir, snapshotSettings.wantsFirstSnapshot(), jmx, watch);
            monitor.measure(spool);
            try (ReadAhead readAhead = new ReadAhead(stateDir, folders, options, watch::noteLoss);
                    Spooler unused = new Spooler(spool, needs, new SpoolMark(stateDir, folders, watch::noteLoss))) {
                Node node = awaitServers(session, needs);
                publish(node, yaml, new Relay.Log(folders, options, offsets, watch, readAhead), jmx);
            }
        }
    }

    private void publish(Node node, CassandraYaml yaml, Relay.Log log, NodeWatch jmx) throws IOException {
        warnOfRisks(yaml);
        Heartbeats heartbeats = new Heartbeats(node, yaml, log, jmx, outages);
        monitor.follow(node, heartbeats);
        NodeBooks books = new NodeBooks(settings.session(yaml), snapshotSettings.jmx());
        try (Bypasses bypasses = new Bypasses(node, log.folders(), books, jmx::state);
                Chore unusedCure = new Chore("parked", new ParkedCure(settings, node)::pass)) {
            new Relay(settings, producers, node, log, bypasses, heartbeats, monitor, outages).run();
        }
    }

    private Node awaitServers(NodeSession session, SegmentNeeds needs) throws IOException {
        outages.await(session::status);
        outages.await(() -> {
            settings.pipeline().registry().check();
            return true;
        });
        if (needs.isNew()) {
            outages.await(() -> Topics.open(settings.pipeline())).close();
        }
        needs.begin();
        Node node = outages.await(() -> Node.inspect(settings, session, clock));
        node.history().store();
        return node;
    }

    private static void warnOfRisks(CassandraYaml yaml) {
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
            if (!ended.await(FAREWELL.toMillis(), TimeUnit.MILLISECONDS)) {
                worker.interrupt();
                if (!ended.await(FAREWELL.toMillis(), TimeUnit.MILLISECONDS)) {
                    LOG.warn("Stopping without a last checkpoint: the next start repeats a few changes");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
