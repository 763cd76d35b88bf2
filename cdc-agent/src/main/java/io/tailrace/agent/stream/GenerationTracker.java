package io.tailrace.agent.stream;

import io.tailrace.agent.commitlog.Gap;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.snapshot.SnapshotScheduler;
import io.tailrace.agent.tables.Concealment;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.SelectedTable;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.Truncation;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Brings this node's generations up to date with its schema, its truncations and the control topic, and announces them. */
final class GenerationTracker implements MutationDispatcher.Schema {
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    /** A TRUNCATE that another node has done is about to be done here. Joining first would show this node's old rows. */
    private static final Duration TRUNCATE_WAIT = Duration.ofSeconds(3);

    private static final String CDC_DISABLED =
            "the node runs with cdc_enabled: false. Switch it on, and restart the node.";

    private final LocalNode node;
    private final OutageWaiter outages;
    private final ControlLog control;
    private final StatusAnnouncer announcer;
    private final SnapshotScheduler snapshots;
    private final boolean wantsFirstSnapshot;
    private final InstantSource clock = InstantSource.system();
    private Map<UUID, Truncation> truncations = Map.of();
    private @Nullable Layouts reviewed;
    private boolean cdcDisabled;
    private long caughtUpTo;

    /** Tables of which Kafka has no word from this node: it may have lost what was published of them, too. */
    private final Set<TableName> unreported = new HashSet<>();

    private final Map<TableName, Deadline> truncateWaits = new HashMap<>();

    GenerationTracker(
            LocalNode node,
            OutageWaiter outages,
            ControlLog control,
            StatusAnnouncer announcer,
            SnapshotScheduler snapshots,
            boolean wantsFirstSnapshot) {
        this.node = node;
        this.outages = outages;
        this.control = control;
        this.announcer = announcer;
        this.snapshots = snapshots;
        this.wantsFirstSnapshot = wantsFirstSnapshot;
        unreported.addAll(node.captures().all().keySet());
        Predicate<TableName> isReported = name -> control.reports(name).containsKey(node.id());
        if (!unreported.stream().allMatch(isReported)) {
            // A status that was sent just before a return to the stored offsets has not been read yet.
            control.catchUp();
        }
        unreported.removeIf(isReported);
    }

    @Override
    public Layouts layouts() {
        return node.catalog().layouts();
    }

    /** Called after log bytes are seen and before they are published, so that no TRUNCATE before them is missed. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Each reading of the schema makes new layouts.
    public boolean check() throws IOException {
        Layouts before = layouts();
        Map<UUID, Truncation> present = checkNode();
        if (!present.equals(truncations) || layouts() != reviewed) {
            review(present, null, 0);
        }
        return layouts() != before;
    }

    @Override
    public void reload() throws IOException {
        review(readSchema(), null, 0);
    }

    /** Picks up schema changes that no write follows, and lets go of tables that the unread log cannot mention. */
    void beforeHeartbeat(Gap gap, long publishedUpTo) throws IOException {
        caughtUpTo = publishedUpTo;
        Map<UUID, Truncation> present = checkNode();
        cdcDisabled = outages.await(node.session()::isCdcDisabled);
        // Asked each time, since a node that has joined takes writes from the moment that it is a peer.
        node.scope().take(outages.await(node.session()::peers));
        control.poll(CONTROL_WAIT);
        // The peers come from the node itself, since anyone who writes to the control topic can make up a heartbeat.
        announcer.announce(node.secret()
                .exchange(node.id(), control.keyShares(), node.scope().allPeers()));
        review(present, gap, caughtUpTo);
    }

    /** Returns the node's truncations. */
    private Map<UUID, Truncation> checkNode() throws IOException {
        NodeSession.Status status = outages.await(node.session()::status);
        if (!status.hostId().equals(node.id())) {
            throw new SetupException(node.session() + " is now the node " + status.hostId() + ", and no longer "
                    + node.id() + ". Start the agent again.");
        }
        return node.catalog().isStale(status, caughtUpTo) ? readSchema() : status.truncations();
    }

    private Map<UUID, Truncation> readSchema() throws IOException {
        Map<String, Map<String, String>> before = node.catalog().replication();
        outages.await(() -> node.catalog().reload(caughtUpTo));
        Map<String, Map<String, String>> after = node.catalog().replication();
        // What only a replica that has gone held is in the sinks, and no longer in the source.
        node.captures()
                .requireResync(table -> node.scope()
                        .losesReplicas(
                                before.getOrDefault(table.keyspace(), Map.of()),
                                after.getOrDefault(table.keyspace(), Map.of())));
        node.history().store();
        return outages.await(node.session()::status).truncations();
    }

    private void review(Map<UUID, Truncation> present, @Nullable Gap gap, long caughtUpTo) throws IOException {
        Map<TableName, SelectedTable> selected = new LinkedHashMap<>();
        for (SelectedTable table : node.catalog().selected()) {
            selected.put(table.definition().name(), announcer.prepare(withObstacleOfNode(table)));
        }
        String secret = node.secret().get().id();
        node.captures().update(captures -> {
            captures.replaceAll((name, capture) -> selected.containsKey(name) ? capture : offOrDropped(capture));
            selected.forEach((name, table) -> {
                TableCapture own = captures.get(name);
                TableCapture.Observation observation = observation(table.definition(), own, present, gap);
                captures.put(
                        name, next(table, own, observation, Concealment.of(table.definition(), secret), caughtUpTo));
            });
        });
        unreported.clear();
        truncations = present;
        reviewed = layouts();
        announce(selected);
    }

    private SelectedTable withObstacleOfNode(SelectedTable table) {
        String keyspace = table.definition().name().keyspace();
        String obstacle = cdcDisabled
                ? CDC_DISABLED
                : node.scope().obstacle(keyspace, node.catalog().replication().getOrDefault(keyspace, Map.of()));
        return obstacle == null ? table : table.withObstacle(obstacle);
    }

    private TableCapture next(
            SelectedTable table,
            @Nullable TableCapture own,
            TableCapture.Observation observation,
            Concealment concealment,
            long caughtUpTo) {
        String obstacle = table.obstacle();
        if (obstacle != null && own != null && own.isOf(observation.tableId())) {
            return own.at(new TableCapture.Impossible(obstacle));
        }
        TableCapture next = TableCapture.next(own, observation, others(table.definition(), own))
                .concealing(concealment, own);
        if (obstacle != null) {
            return next.at(new TableCapture.Impossible(obstacle));
        }
        boolean awaitsSecret = !concealment.secret().isEmpty() && node.secret().isAboutToChange();
        // The snapshots' thread still holds the definition that was last announced.
        boolean isUnannounced = own != null && !own.concealment().equals(concealment);
        return awaitsSecret || isUnannounced ? next : next.afterCatchingUpTo(caughtUpTo);
    }

    private TableCapture.Observation observation(
            TableDefinition table, @Nullable TableCapture own, Map<UUID, Truncation> present, @Nullable Gap gap) {
        boolean lostByKafka = unreported.contains(table.name())
                && own != null
                && own.tableId().equals(table.id());
        return new TableCapture.Observation(
                table.id(),
                present.getOrDefault(table.id(), Truncation.NEVER),
                node.catalog().alteredAt(table),
                node.catalog().isCreatedWithCdc(table.id()),
                wantsFirstSnapshot,
                lostByKafka ? Gap.LOST : gap,
                clock.millis());
    }

    private TableCapture offOrDropped(TableCapture capture) {
        return node.catalog().exists(capture.tableId()) && !Generation.isDropped(capture.generation())
                ? capture.at(new TableCapture.Off())
                : capture.dropped();
    }

    private void announce(Map<TableName, SelectedTable> selected) {
        node.captures().pauseSnapshots(control.areSnapshotsPaused());
        List<ControlRecord.Status> statuses = new ArrayList<>();
        selected.values().forEach(table -> statuses.add(node.captures().status(node.id(), table.definition())));
        StopStatuses stops = new StopStatuses(node, control);
        node.captures().all().forEach((name, capture) -> {
            if (!selected.containsKey(name)) {
                stops.status(name, capture).ifPresent(statuses::add);
            }
        });
        announcer.announce(statuses);
        snapshots.offer(statuses);
    }

    private TableCapture.ClusterView others(TableDefinition table, @Nullable TableCapture own) {
        Map<UUID, ControlLog.Report> reports = control.reports(table.name());
        long requested = control.request(table.name())
                .filter(request -> request.tableId().equals(table.id()))
                .map(ControlRecord.Resync::generation)
                .orElse(Generation.NONE);
        Predicate<ControlLog.Report> isAhead = report -> own != null
                && own.tableId().equals(report.tableId())
                && report.generation() > own.generation()
                && Generation.isReset(own.generation(), report.generation());
        if (reports.values().stream().noneMatch(isAhead)) {
            truncateWaits.remove(table.name());
        } else if (own != null
                && own.tableId().equals(table.id())
                && !truncateWaits
                        .computeIfAbsent(table.name(), name -> Deadline.after(TRUNCATE_WAIT))
                        .hasPassed()) {
            return new TableCapture.ClusterView(List.of(), null, Generation.NONE);
        }
        return new TableCapture.ClusterView(reports.values(), reports.get(node.id()), requested);
    }
}
