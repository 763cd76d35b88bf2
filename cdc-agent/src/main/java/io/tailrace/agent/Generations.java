package io.tailrace.agent;

import io.tailrace.agent.decode.Layouts;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.CassandraUnavailableException;
import io.tailrace.cql.Truncation;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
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
final class Generations {
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    /** A TRUNCATE that another node has done is about to be done here. Joining first would show this node's old rows. */
    private static final long RESET_PATIENCE_MILLIS = 3_000;

    private static final String CDC_DISABLED =
            "the node runs with cdc_enabled: false. Switch it on, and restart the node.";

    private final Node node;
    private final ControlLog control;
    private final Announcer announcer;
    private final Snapshots snapshots;
    private final boolean wantsFirstSnapshot;
    private final InstantSource clock = InstantSource.system();
    private Map<UUID, Truncation> truncations = Map.of();
    private @Nullable Layouts reviewed;
    private boolean cdcDisabled;

    /** Tables of which Kafka has no word from this node: it may have lost what was published of them, too. */
    private final Set<TableName> unheardOf = new HashSet<>();

    private final Map<TableName, Long> resetHeardAt = new HashMap<>();

    Generations(Node node, ControlLog control, Announcer announcer, Snapshots snapshots, boolean wantsFirstSnapshot) {
        this.node = node;
        this.control = control;
        this.announcer = announcer;
        this.snapshots = snapshots;
        this.wantsFirstSnapshot = wantsFirstSnapshot;
        node.captures().all().keySet().stream()
                .filter(name -> !control.reports(name).containsKey(node.id()))
                .forEach(unheardOf::add);
    }

    /** Called after log bytes are seen and before they are published, so that no TRUNCATE before them is missed. */
    @SuppressWarnings("ReferenceEquality") // Each reading of the schema makes new layouts.
    void beforeEntries(Map<UUID, Truncation> present) throws IOException {
        if (!present.equals(truncations) || node.catalog().layouts() != reviewed) {
            review(present, null, 0);
        }
    }

    void eachSecond(Map<UUID, Truncation> present, boolean isCdcDisabled, Gap gap, long caughtUpTo) throws IOException {
        cdcDisabled = isCdcDisabled;
        control.poll(CONTROL_WAIT);
        announcer.announce(node.secret().exchange(node.id(), control.keyShares(), this::peers));
        review(present, gap, caughtUpTo);
    }

    /** The log shows a spell without durable writes. If it is over, the next review starts the resync. */
    void wereUnlogged(Set<String> keyspaces) throws IOException {
        for (Wanted table : node.catalog().wanted()) {
            TableName name = table.definition().name();
            if (keyspaces.contains(name.keyspace()) && table.obstacle() == null) {
                node.captures().refuse(name, Wanted.unlogged(name));
            }
        }
    }

    /** From the node itself, and not from heartbeats, which anyone who writes to the control topic can make up. */
    private Set<UUID> peers() {
        try {
            return node.session().peers();
        } catch (CassandraUnavailableException askedAgainInASecond) {
            return Set.of();
        }
    }

    private void review(Map<UUID, Truncation> present, @Nullable Gap gap, long caughtUpTo) throws IOException {
        Map<TableName, Wanted> wanted = new LinkedHashMap<>();
        for (Wanted table : node.catalog().wanted()) {
            wanted.put(table.definition().name(), cdcDisabled ? table.behind(CDC_DISABLED) : announcer.prepare(table));
        }
        String secret = node.secret().get().id();
        node.captures().update(captures -> {
            captures.replaceAll((name, capture) -> wanted.containsKey(name) ? capture : offOrDropped(capture));
            wanted.forEach((name, table) -> {
                Capture own = captures.get(name);
                Capture.Sighting sighting = sighting(table.definition(), own, present, gap);
                captures.put(name, next(table, own, sighting, Concealment.of(table.definition(), secret), caughtUpTo));
            });
        });
        unheardOf.clear();
        truncations = present;
        reviewed = node.catalog().layouts();
        announce(wanted);
    }

    private Capture next(
            Wanted table, @Nullable Capture own, Capture.Sighting sighting, Concealment concealment, long caughtUpTo) {
        String obstacle = table.obstacle();
        if (obstacle != null && own != null && own.isOf(sighting.tableId())) {
            return own.at(new Capture.Impossible(obstacle));
        }
        Capture next =
                Capture.next(own, sighting, others(table.definition(), own)).concealing(concealment, own);
        if (obstacle != null) {
            return next.at(new Capture.Impossible(obstacle));
        }
        boolean awaitsSecret = !concealment.secret().isEmpty() && node.secret().isAboutToChange();
        // The snapshots' thread still holds the definition that was last announced.
        boolean isUnannounced = own != null && !own.concealment().equals(concealment);
        return awaitsSecret || isUnannounced ? next : next.afterCatchingUpTo(caughtUpTo);
    }

    private Capture.Sighting sighting(
            TableDefinition table, @Nullable Capture own, Map<UUID, Truncation> present, @Nullable Gap gap) {
        boolean lostByKafka =
                unheardOf.contains(table.name()) && own != null && own.tableId().equals(table.id());
        return new Capture.Sighting(
                table.id(),
                present.getOrDefault(table.id(), Truncation.NEVER),
                table.definedAt(),
                node.catalog().isNewborn(table.id()),
                wantsFirstSnapshot,
                lostByKafka ? Gap.LOST : gap,
                clock.millis());
    }

    private Capture offOrDropped(Capture capture) {
        return node.catalog().exists(capture.tableId()) && !Generation.isDropped(capture.generation())
                ? capture.at(new Capture.Off())
                : capture.dropped();
    }

    private void announce(Map<TableName, Wanted> wanted) {
        List<ControlRecord.Status> statuses = new ArrayList<>();
        wanted.values().forEach(table -> statuses.add(node.captures().status(node.id(), table.definition())));
        Stops stops = new Stops(node, control);
        node.captures().all().forEach((name, capture) -> {
            if (!wanted.containsKey(name)) {
                stops.status(name, capture).ifPresent(statuses::add);
            }
        });
        announcer.announce(statuses);
        snapshots.offer(statuses);
    }

    private Capture.Others others(TableDefinition table, @Nullable Capture own) {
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
            resetHeardAt.remove(table.name());
        } else if (own != null
                && own.tableId().equals(table.id())
                && Math.abs(clock.millis() - resetHeardAt.computeIfAbsent(table.name(), name -> clock.millis()))
                        < RESET_PATIENCE_MILLIS) {
            return new Capture.Others(List.of(), null, Generation.NONE);
        }
        return new Capture.Others(reports.values(), reports.get(node.id()), requested);
    }
}
