package io.tailrace.agent;

import io.tailrace.agent.segment.CommitLogTailer;
import io.tailrace.agent.segment.Progress;
import io.tailrace.agent.segment.SegmentFolders;
import io.tailrace.agent.segment.TailOptions;
import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import io.tailrace.cql.NodeSession;
import io.tailrace.metrics.MetricsServer;
import io.tailrace.topic.ClockWatch;
import io.tailrace.topic.ControlLog;
import io.tailrace.topic.KafkaClients;
import io.tailrace.topic.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes one node's commit log as change events. One thread reads, decodes and sends. Whatever goes wrong with Kafka
 * or the disk, the cure is the same: start again from the stored offsets, since repeating a change is harmless.
 */
public final class Agent {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    /** Cassandra shows new entries every 100 ms, so looking more often would gain little. */
    private static final Duration POLL = Duration.ofMillis(50);

    private static final Duration RESTART = Duration.ofSeconds(2);
    private static final Duration FAREWELL = Duration.ofSeconds(5);
    private static final Duration SILENCE = Duration.ofSeconds(5);
    private static final long TICK_MILLIS = 1000;
    /** A mutation takes up to half a segment, and is copied several times on its way to Kafka. */
    private static final int HEAP_PER_SEGMENT = 7;

    /** What outlives a return to the stored offsets. */
    private record Parts(
            Node node,
            Topics topics,
            ControlLog control,
            Snapshots snapshots,
            SegmentWatch watch,
            AgentMonitor monitor,
            ClockWatch steps) {}

    private final AgentSettings settings;
    private final Function<PipelineSettings, Producer<byte[], byte[]>> producers;
    private final InstantSource clock = InstantSource.system();
    private final SnapshotSettings snapshotSettings;
    private final Outages outages = new Outages();
    private final ForbiddenTopics forbidden = new ForbiddenTopics(clock);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean running;

    Agent(AgentSettings settings, Function<PipelineSettings, Producer<byte[], byte[]>> producers) {
        this.settings = settings;
        this.producers = producers;
        this.snapshotSettings = SnapshotSettings.of(settings.pipeline());
    }

    /**
     * Runs until the JVM is told to end.
     *
     * @throws SetupException for anything that the operator must put right, such as a server that is away at the start
     */
    public static void run(Path config) {
        Agent agent = new Agent(AgentSettings.load(config), KafkaClients::producer);
        Thread worker = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> agent.stop(worker), "agent-stop"));
        agent.work();
    }

    void work() {
        try {
            CassandraYaml yaml = settings.yaml();
            yaml.requireReadableLog();
            SpoolSettings spool = SpoolSettings.of(settings, yaml);
            SegmentFolders folders = spool.folders();
            try (AgentLock unusedState = new AgentLock(settings.stateDir(), AgentSettings.STATE_DIR);
                    AgentLock unusedLog = new AgentLock(folders.cdcRaw(), AgentSettings.CDC_RAW);
                    AgentLock unusedSpool = new AgentLock(folders.spool(), SpoolSettings.DIR)) {
                SegmentWatch watch = new SegmentWatch(settings.stateDir(), folders, yaml.dropsSegments(), clock);
                // Before any server is asked, so that an agent which is restarted during an outage still makes room.
                try (Spooler unused = Spooler.start(spool, watch::noteLoss)) {
                    connectAndPublish(yaml, spool, watch);
                }
            }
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

    private void connectAndPublish(CassandraYaml yaml, SpoolSettings spool, SegmentWatch watch) throws IOException {
        try (NodeSession session = settings.session(yaml)) {
            OffsetStore offsets = new OffsetStore(settings.stateDir());
            Node node = Node.inspect(settings, session, clock);
            check(yaml, session);
            node.history().store();
            TailOptions options = settings.tailOptions(yaml);
            AgentMonitor monitor = new AgentMonitor(node, yaml, spool, options.hiddenFor(), outages, clock);
            try (MetricsServer unused =
                    MetricsServer.start(settings.pipeline(), "agent", AgentMonitor.USUAL_PORT, monitor)) {
                for (Outages patience = Outages.notWaitedFor(); !outages.isStopping(); patience = outages) {
                    ClockWatch steps = new ClockWatch();
                    try (Topics topics = patience.await(() -> Topics.open(settings.pipeline()));
                            ControlLog control = patience.await(() -> ControlLog.read(settings.pipeline()));
                            Snapshots snapshots = new Snapshots(node, settings.pipeline(), snapshotSettings, topics)) {
                        Parts parts = new Parts(node, topics, control, snapshots, watch, monitor, steps);
                        publishWhileAble(parts, offsets, spool.folders(), options);
                    }
                }
                LOG.info("Agent has stopped");
            }
        }
    }

    private void check(CassandraYaml yaml, NodeSession session) {
        if (session.isCdcDisabled()) {
            throw new SetupException(session
                    + " is running with cdc_enabled: false. Restart it with the cassandra.yaml that switches it on.");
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
        settings.pipeline().registry().check();
    }

    /** Until the agent is stopped, or its Kafka clients must all be made anew. */
    private boolean goesOn(Parts parts) {
        return !outages.isStopping() && !parts.steps().hasSteppedBack();
    }

    private void publishWhileAble(Parts parts, OffsetStore offsets, SegmentFolders folders, TailOptions options) {
        while (goesOn(parts)) {
            try (CommitLogTailer tailer = new CommitLogTailer(folders, offsets.positions(), options, clock);
                    Outbox outbox = new Outbox(producers.apply(settings.pipeline()))) {
                Checkpoints checkpoints = new Checkpoints(outbox, offsets, tailer, parts.watch());
                try {
                    publish(parts, tailer, outbox, checkpoints);
                } finally {
                    outbox.close(Thread.interrupted() || !outages.isStopping() ? Duration.ZERO : FAREWELL.dividedBy(2));
                    checkpoints.commit();
                }
            } catch (IOException | KafkaException e) {
                if (e.getCause() instanceof TopicAuthorizationException refusal) {
                    forbidden.add(refusal.unauthorizedTopics());
                }
                if (!outages.isStopping()) {
                    parts.monitor().wentBack();
                    LOG.warn("Going back to the stored offsets, with nothing lost: {}", e.toString());
                    outages.pause(RESTART);
                }
            }
        }
        if (!outages.isStopping()) {
            LOG.warn("The clock has stepped back. Connecting to Kafka anew, with nothing lost");
        }
    }

    private void publish(Parts parts, CommitLogTailer tailer, Outbox outbox, Checkpoints checkpoints)
            throws IOException {
        Node node = parts.node();
        Topics topics = parts.topics();
        Publisher publisher = new Publisher(node, settings.pipeline(), topics, outbox, outages, forbidden);
        Dispatcher dispatcher = new Dispatcher(
                node,
                outages,
                publisher,
                new Parking(topics, outbox, node, node.tally(), clock),
                new Generations(
                        node,
                        parts.control(),
                        new Announcer(node, publisher, outbox),
                        parts.snapshots(),
                        snapshotSettings.wantsFirstSnapshot()),
                parts.watch()::noteLoss);
        node.history().store();
        parts.watch().look(false, gap -> dispatcher.eachSecond(gap, 0));
        long tickedAt = 0;
        while (goesOn(parts)) {
            Progress progress = tailer.follow(dispatcher);
            outbox.seal(progress);
            outbox.requireNoFailure();
            if (!running) {
                running = true;
                LOG.info(
                        "Agent is running for node {}, capturing {} tables",
                        node.id(),
                        node.catalog().layouts().captured().size());
            }
            if (!progress.more()) {
                outages.pause(POLL);
            }
            if (Math.abs(clock.millis() - tickedAt) >= TICK_MILLIS) {
                tickedAt = clock.millis();
                checkpoints.commit();
                warnIfUnacknowledged(node, outbox);
                parts.watch().look(!progress.more(), gap -> dispatcher.eachSecond(gap, checkpoints.caughtUpTo()));
                publisher.broadcast(parts.monitor().heartbeat(checkpoints.caughtUpTo()));
                node.tally().logDue();
            }
        }
    }

    /** The producer retries in silence for minutes. */
    private void warnIfUnacknowledged(Node node, Outbox outbox) {
        if (outbox.backlog() > SILENCE.dividedBy(POLL)) {
            String servers = settings.pipeline().bootstrapServers();
            node.tally()
                    .add(
                            "unacknowledged",
                            seconds -> LOG.warn(
                                    "Kafka at {} has been slow to acknowledge or away, for {} s in all. Changes wait on the node meanwhile.",
                                    servers,
                                    seconds + SILENCE.toSeconds()));
        }
    }

    boolean isRunning() {
        return running;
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
